// Times whole processes, side by side, in an environment that holds none of the machine's settings.
import { execFileSync, spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const BIN = fileURLToPath(new URL('../bin/loopx.cjs', import.meta.url));

export const root = realpathSync(mkdtempSync(join(tmpdir(), 'loopx-bench-')));
process.on('exit', () => rmSync(root, { recursive: true, force: true, maxRetries: 5 }));
writeFileSync(
  join(root, '.gitconfig'),
  '[user]\nname = maintainer\nemail = maintainer@example.com\n[init]\ndefaultBranch = main\n',
);
export const env = { PATH: process.env.PATH, SystemRoot: process.env.SystemRoot, HOME: root, GIT_CONFIG_NOSYSTEM: '1' };

export const git = (cwd, args, input) =>
  execFileSync('git', args, { cwd, env, input, stdio: 'pipe', maxBuffer: 2 ** 30 })
    .toString()
    .trim();

export function folder(name) {
  mkdirSync(join(root, name), { recursive: true });
  return join(root, name);
}

/** Runs a command that must end with `exit`, and gives its wall time in milliseconds. */
export function time(cwd, [command, ...args], exit = 0) {
  const began = performance.now();
  const { status, stderr, stdout } = spawnSync(command, args, { cwd, env, maxBuffer: 2 ** 30 });
  if (status !== exit) throw new Error(`${command} ${args.join(' ')} exited with ${status}: ${stderr}${stdout}`);
  return performance.now() - began;
}

export const loopx = (...args) => [process.execPath, BIN, ...args];

export const median = (values) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];

/** The median of each job. They take turns, so that a slow moment of the machine hits all alike; the first round only warms up. */
export function sideBySide(jobs, rounds = 15) {
  const times = Object.fromEntries(Object.keys(jobs).map((name) => [name, []]));
  for (let round = 0; round <= rounds; round++)
    for (const [name, job] of Object.entries(jobs)) times[name].push(job(round));
  return Object.fromEntries(Object.entries(times).map(([name, each]) => [name, median(each.slice(1))]));
}

/** The peak resident memory of one loopx process, in MB. */
export function peakMemory(cwd, [node, ...args], exit) {
  const [probe, report] = [join(root, 'probe.cjs'), join(root, 'peak')];
  writeFileSync(
    probe,
    `process.on('exit', () => require('node:fs').writeFileSync(${JSON.stringify(report)}, String(process.resourceUsage().maxRSS)));`,
  );
  time(cwd, [node, '-r', probe, ...args], exit);
  return Math.round(Number(readFileSync(report, 'utf8')) / 1024);
}

export const ms = (value) => (value < 1000 ? `${Math.round(value)} ms` : `${(value / 1000).toFixed(1)} s`);
