import { EventEmitter, on } from 'node:events';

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
  async function call(pattern, args) {
    const { tools } = await asked();
    const tool = tools.find(({ namespace, name }) => pattern.test([namespace, name].filter(Boolean).join('__')));
    if (!tool) throw new Error(`The host offers no tool like ${pattern}: ${tools.map(({ name }) => name)}`);
    await answer({ tool, args: args(tool.name) });
    return (await asked()).results.at(-1);
  }
  return {
    asked,
    call,
    say: (text) => answer({ text }),
    mcp: (name, args = {}) => call(new RegExp(`loopx_+${name}$`), () => args),
    shell: (command) =>
      call(/^(bash|shell|exec_command)$/i, (name) =>
        name === 'exec_command'
          ? { cmd: command, login: false, yield_time_ms: 30_000 }
          : { command, description: 'Run it' },
      ),
  };
}
