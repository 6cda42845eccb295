// Prints the table of docs/speed.md. Name parts to run only those: node bench/run.js start peers
import { cpus, loadavg } from 'node:os';
import { apply, code, history, start } from './commands.js';
import { git, root } from './measure.js';

const lazily = (file) => async () => (await import(file)).default();
const PARTS = {
  turns: lazily('./turns.js'),
  runners: lazily('./runners.js'),
  start,
  peers: lazily('./peers.js'),
  history,
  apply,
  code,
  refusals: lazily('./refusals.js'),
  store: lazily('./store.js'),
  runner: lazily('./runner.js'),
  steering: lazily('./steering.js'),
  landing: lazily('./landing.js'),
  sandbox: lazily('./sandbox.js'),
  workspace: lazily('./workspace.js'),
  proof: lazily('./proof.js'),
  'suite-runs': lazily('./suite-runs.js'),
  results: lazily('./results.js'),
  github: lazily('./github.js'),
  gitea: lazily('./gitea.js'),
  board: lazily('./board.js'),
};

const chosen = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(PARTS);
const unknown = chosen.find((name) => !Object.hasOwn(PARTS, name));
if (unknown) throw new Error(`There is no part "${unknown}". The parts are ${Object.keys(PARTS).join(', ')}.`);

console.log(
  `Node ${process.version}, ${git(root, ['--version'])}, ${cpus().length} × ${cpus()[0].model}, load ${loadavg()[0].toFixed(1)}\n`,
);
console.log('| work | measured | target |\n|---|---|---|');
for (const name of chosen) {
  for (const { work, measured, target, ok } of await PARTS[name]()) {
    console.log(`| ${work} | ${measured} | ${target ?? ''}${ok === false ? ' **(missed)**' : ''} |`);
    if (ok === false) process.exitCode = 1;
  }
}
