import { startedBy } from '../agent/preset.ts';
import { CODEX_SERVER_SETTINGS, codexPreset } from '../agent/presets/codex.ts';
import type { Host, Piece } from '../host.ts';
import { skillFile } from '../skill.ts';
import { MCP_SERVER, packetHook } from './shared.ts';

const server: Piece = {
  format: 'toml',
  path: '.codex/config.toml',
  userPath: '.codex/config.toml',
  at: ['mcp_servers', 'loopx'],
  value: {
    ...MCP_SERVER,
    // Codex hands a server almost no environment. These carry a runner's identity and the user's access to the remote.
    env_vars: [
      ...['LOOPX_GOAL_ID', 'LOOPX_AGENT_ID', 'LOOPX_HOST_SURFACE', 'LOOPX_THREAD_ID'],
      ...['SSH_AUTH_SOCK', 'GH_TOKEN', 'GITHUB_TOKEN'],
      // What the desktop and chat notifiers of examples/notifiers need.
      ...['DBUS_SESSION_BUS_ADDRESS', 'CHAT_WEBHOOK_URL'],
    ],
    ...CODEX_SERVER_SETTINGS,
  },
};

/** What the three Codex surfaces have in common. */
const codex = (id: Host['id']) =>
  ({
    id,
    hasOwnGoal: true,
    program: { command: 'codex', oldest: '0.128.0', install: 'npm install -g @openai/codex' },
    ...startedBy(codexPreset),
    parts: () => ({
      base: {
        pieces: [skillFile(), server],
        notes: [
          "Trust this project in Codex, and type $loopx. The loopx MCP tools need no approval; checks run in Codex's sandbox.",
          `To keep going, paste in the text from: loopx host bootstrap ${id}`,
        ],
      },
      hooks: {
        pieces: [packetHook('.codex/hooks.json', 'SessionStart', 'compact')],
        notes: ['Trust the new hook with /hooks in Codex.'],
      },
    }),
  }) satisfies Partial<Host>;

/** A native goal cannot sleep, so it blocks on a wait; otherwise Codex would call the model again at once. */
const nativeGoal = (limit: string) => (join: string) =>
  `/goal Use the $loopx skill. ${join} Take turns until loopx gives no packet. ${limit}
If it says to wait, call update_goal at once with status blocked (or paused, which I hereby ask for), say what it waits for, and tell me to type /goal resume afterwards.
Call update_goal with status complete only when loopx says that the Goal is closed. Treat a paused Goal as a wait.`;

const heartbeat = (join: string) =>
  `Create one heartbeat automation for this thread, with the RRULE FREQ=MINUTELY;INTERVAL=5 and the prompt below. Then follow that prompt once.

Use the $loopx skill. ${join} Take turns until loopx gives no packet.
If it says to wait and calls the cadence unconfirmed: set this automation to the RRULE that it gives, read the automation back, and pass the RRULE that you read to turn_start as rrule (or run: loopx host ack --rrule 'RRULE'). If the update fails, acknowledge nothing and say so.
If it says to stop, pause this automation and say why.`;

const STAND_IN = 'its skill and MCP server on Codex CLI 0.177.3; the App itself was not run';

export const codexApp: Host = {
  ...codex('codex-app'),
  name: 'Codex App',
  entry: '$loopx',
  driver: 'App heartbeat',
  abilities: { wake: true, push: true, read_back: true },
  tested: { against: 'stand-in', detail: `a scripted heartbeat, and ${STAND_IN}` },
  bootstrap: heartbeat,
};

export const codexAppSsh: Host = {
  ...codex('codex-app-ssh'),
  name: 'Codex App over SSH',
  entry: '$loopx',
  driver: 'visible /goal',
  abilities: { wake: false, push: true, read_back: true },
  tested: { against: 'stand-in', detail: STAND_IN },
  bootstrap: nativeGoal('Use no automation tool: the App has none over SSH.'),
};

export const codexCliTui: Host = {
  ...codex('codex-cli-tui'),
  name: 'Codex CLI',
  entry: '$loopx',
  driver: 'visible /goal',
  abilities: { wake: false, push: true, read_back: true },
  tested: { against: 'real', detail: 'Codex CLI 0.177.3' },
  bootstrap: nativeGoal('Work in this session, where I can see and interrupt you; start nothing in the background.'),
};
