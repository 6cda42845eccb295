# Copy the entries that you want to .loopx/config.yaml.
notify:
  # Linux, with libnotify
  desktop:
    run: notify-send --urgency critical -- "$LOOPX_TITLE" "$LOOPX_QUESTION"
  # macOS
  mac:
    run: >-
      osascript -e 'on run argv' -e 'display notification (item 2 of argv) with title (item 1 of argv)'
      -e 'end run' "$LOOPX_TITLE" "$LOOPX_QUESTION"
  # Copy chat.mjs to .loopx/, and set CHAT_WEBHOOK_URL where the runner runs.
  chat:
    run: node .loopx/chat.mjs
    timeout: 20s
