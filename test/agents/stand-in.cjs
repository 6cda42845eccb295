// Stands in for a host's program: `node stand-in.cjs NAME ARGS...`. Its "model" runs the script in $STAND_IN/act.cjs.
// KunlunCode's app-server follows the protocol that LoopX publishes; the rest follow the real programs.
const { appendFileSync, existsSync, readFileSync, writeFileSync } = require('node:fs');
const { join } = require('node:path');
const { createInterface } = require('node:readline');

const [name, ...args] = process.argv.slice(2);
const place = (file) => join(process.env.STAND_IN, file);
const load = (file) => (existsSync(place(file)) ? JSON.parse(readFileSync(place(file), 'utf8')) : {});
const save = (file, value) => writeFileSync(place(file), JSON.stringify(value));
const log = (file, value) => appendFileSync(place(file), `${JSON.stringify(value)}\n`);
const print = (value) => console.log(JSON.stringify(value));
const settings = load('settings.json');

function model(prompt) {
  if (prompt.includes('You stopped without giving an outcome'))
    return writeFileSync(process.env.LOOPX_RESULT_FILE, 'outcome: done');
  log('calls', { name, prompt });
  if (existsSync(place('act.cjs'))) require(place('act.cjs'));
}

function kunlun({ id, method, params }) {
  log('requests', { method, params });
  const threads = load('threads.json');
  const thread = threads[params.threadId];
  const reply = (result) => {
    save('threads.json', threads);
    print({ jsonrpc: '2.0', method: 'thread/status/changed', params: {} });
    print({ jsonrpc: '2.0', id, result });
  };
  if (method === 'initialized') return;
  if (method === settings.exitOn) process.exit(9);
  if (method === settings.askOn) return print({ jsonrpc: '2.0', id: 'a', method: 'approval/request' });
  if (method === 'initialize') return reply({ protocolVersion: settings.protocol ?? params.protocolVersion });
  if (method === 'thread/start') {
    const threadId = `thread-${Object.keys(threads).length + 1}`;
    threads[threadId] = {};
    return reply({ thread: { id: threadId } });
  }
  if (!thread) return print({ jsonrpc: '2.0', id, error: { code: -32602, message: 'no such thread' } });
  if (method === 'thread/goal/set') thread.goal = { mode: params.mode, status: 'active', events: [] };
  if (method === 'turn/start') {
    model(params.input[0].text);
    Object.assign(thread.goal, settings.ending ?? { status: 'complete', events: [{ kind: 'verification_passed' }] });
  }
  reply({ goal: thread.goal });
}

function opencodeApi([, method, path, , body]) {
  log('requests', { method, path });
  if (path.endsWith('/prompt')) model(JSON.parse(body).text);
  if (path.includes('/message?')) return print({ data: settings.messages ?? [] });
  print({ data: path.endsWith('/active') ? {} : { outcome: settings.outcome ?? 'succeeded' } });
}

if (args[0] === '--version') console.log(settings.version ?? (name === 'opencode' ? '1.19.5' : '9.0.0'));
else if (args[0] === 'app-server')
  createInterface({ input: process.stdin }).on('line', (line) => kunlun(JSON.parse(line)));
else if (args[0] === 'api') opencodeApi(args);
else model(name === 'dsh' ? args.at(-1) : readFileSync(0, 'utf8'));
