// `loopx run` with real hosts, in a repository that has never seen loopx, against the scripted model.
import { once } from 'node:events';
import { join } from 'node:path';
import { world } from '../../support/world.js';
import { shellCall, writeCall } from './replies.js';
import { realHost } from './stage.js';
import { start } from './start.js';

/** The project's check. With `turn` it also prints which turn it runs in, for the scripted model to read. */
const CHECK = `const { LOOPX_TURN_KIND, LOOPX_TODO_ID } = process.env;
if (process.argv[2] === 'turn') console.log(\`<turn \${LOOPX_TURN_KIND} \${LOOPX_TODO_ID || '-'} \${process.cwd()}>\`);
process.exitCode = Number(require('fs').existsSync('broken'));
`;

export const shell = (command) => (request) => shellCall(request, command);
export const write =
  (name) =>
  (request, { folder }) =>
    writeCall(request, join(folder, name), `${name}\n`);

/** Writes to the result file, which the model knows only from the packet. */
export const result = (value) => (request) =>
  writeCall(request, /\/\S+result\.yaml/.exec(request.prompt)[0], JSON.stringify(value));

/**
 * A model that begins each turn by running the project's check. It then takes the steps that `turns` has for that
 * turn's Todo, or for its kind.
 */
export const byTurn = (turns) => (request) => {
  if (request.prompt.includes('You stopped without')) return { text: 'outcome: done' };
  if (request.results.length === 0) return shellCall(request, 'npm test -- turn');
  const [, kind, todo, folder] = /<turn (\w+) (\S+) ([^>]+)>/.exec(request.results[0]) ?? [];
  const steps = turns[kind === 'todo' ? todo : kind] ?? [{ text: `The check printed: ${request.results[0]}` }];
  const step = steps[Math.min(request.results.length, steps.length) - 1];
  return typeof step === 'function' ? step(request, { folder }) : step;
};

/** A clone of a bare remote, and one scripted model for the given programs. */
export async function night(programs, { adapter } = {}) {
  const made = world();
  made.home.git('init -q --bare remote.git');
  const repo = made.clone();
  repo.push({ 'package.json': JSON.stringify({ scripts: { test: 'node check.js' } }), 'check.js': CHECK });
  const { model, env } = await realHost(programs, { adapter });
  model.tokens = { input: 1000, output: 100 };

  /** Starts the run. `ended` gives its exit code and its JSON, and `printed()` what it has said so far. */
  function run(...args) {
    const child = start('loopx', ['run', '--json', '--test', 'npm test', ...args], { cwd: repo.dir, env }, 'pipe');
    let [out, err] = ['', ''];
    child.stdout.on('data', (text) => (out += text));
    child.stderr.on('data', (text) => (err += text));
    const ended = once(child, 'close').then(([exit]) => ({ exit, ...JSON.parse(out) }));
    return { child, ended, printed: () => err };
  }
  const landed = () => made.remote.git('ls-tree --name-only loopx/goal/ship').split('\n');
  return { repo, model, env, run, landed };
}
