import { EventEmitter, on } from 'node:events';
import { mcpCall, shellCall, toolCall, writeCall } from './replies.js';

/** Lets a test speak for the model, one request at a time, in the order that it reads. */
export function play(model) {
  const emitter = new EventEmitter();
  const requests = on(emitter, 'request');
  model.script = (request) => new Promise((answer) => emitter.emit('request', { ...request, answer }));
  let current;
  /** The request that is waiting for an answer. */
  const asked = async () => {
    current ??= (await requests.next()).value[0];
    return current;
  };
  const answer = async (reply) => {
    (await asked()).answer(reply);
    current = undefined;
  };
  /** Answers with a tool call, and returns the tool's result. */
  async function use(callFor) {
    await answer(callFor(await asked()));
    return (await asked()).results.at(-1);
  }
  return {
    asked,
    say: (text) => answer({ text }),
    call: (pattern, args) => use((request) => toolCall(request, pattern, args)),
    mcp: (name, args) => use((request) => mcpCall(request, name, args)),
    shell: (command) => use((request) => shellCall(request, command)),
    write: (path, content) => use((request) => writeCall(request, path, content)),
  };
}
