// Stands in for an agent that speaks ACP. The prompt is its script: a JSON list of steps. It records what it is sent.
const { appendFileSync } = require('node:fs');
const { createInterface } = require('node:readline');

const send = (message) => console.log(JSON.stringify({ jsonrpc: '2.0', ...message }));
const options = ['allow_always', 'allow_once', 'reject_once'].map((kind) => ({ kind, optionId: kind, name: kind }));
const modes = { currentModeId: 'auto', availableModes: ['auto', 'default'].map((id) => ({ id, name: id })) };
let resume;

async function follow(id, steps) {
  const next = () =>
    new Promise((resolve) => {
      resume = resolve;
    });
  for (const { update, ask, waitForCancel, exit, say, ...answer } of steps) {
    if (update) send({ method: 'session/update', params: { sessionId: 's', update } });
    if (ask)
      send({ id: 'ask', method: 'session/request_permission', params: { sessionId: 's', toolCall: ask, options } });
    if (ask || waitForCancel) await next();
    if (say) console.error(say);
    if (exit !== undefined) process.exit(exit);
    if (answer.result || answer.error) send({ id, ...answer });
  }
}

createInterface({ input: process.stdin }).on('line', (line) => {
  appendFileSync('received', `${line}\n`);
  const { id, method, params } = JSON.parse(line);
  const agentInfo = { name: process.argv[2] ?? 'stand-in', version: '1' };
  if (method === 'initialize') send({ id, result: { protocolVersion: 1, agentInfo } });
  else if (method === 'session/new') send({ id, result: { sessionId: 's', modes } });
  else if (method === 'session/set_mode') send({ id, result: {} });
  else if (method === 'session/prompt') follow(id, JSON.parse(params.prompt[0].text));
  else resume();
});
