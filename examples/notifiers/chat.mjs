// Posts a question to a chat webhook that takes `{ "text": ... }`, as Slack's and Mattermost's do.
import { json } from 'node:stream/consumers';

const { text } = await json(process.stdin);
// An agent wrote the question. As a code block with its markup escaped, it can mention nobody.
const quoted = text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;').replaceAll('```', "'''");

const failure = await fetch(process.env.CHAT_WEBHOOK_URL, {
  method: 'POST',
  headers: { 'content-type': 'application/json' },
  body: JSON.stringify({ text: `\`\`\`\n${quoted}\n\`\`\`` }),
}).then(
  (response) => !response.ok && `the webhook answered ${response.status}`,
  (error) => `CHAT_WEBHOOK_URL could not be reached: ${error.cause?.code ?? error.message}`,
);

// Exit 0 is the readback. The last line printed is the reason that `loopx status` shows.
if (failure) {
  console.error(failure);
  process.exitCode = 1;
}
