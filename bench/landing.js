// `loopx run` on a bare remote on the same disk, with agents that sleep and then write one file.
import { execFileSync, spawn } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { env, folder, git, loopx, ms, peakMemory } from './measure.js';

const WAIT_S = 60;

const agent = (seconds) => ['--', 'sh', '-c', `sleep ${seconds}; echo done > "$LOOPX_TODO_ID.txt"`];

function project(name, { todos, check = 'true', gates, clones = 1 }) {
  const [base, remote] = [folder(name), join(folder(name), 'remote.git')];
  git(base, ['init', '--bare', remote]);
  git(base, ['clone', remote, 'clone-0']);
  const first = join(base, 'clone-0');
  folder(`${name}/clone-0/.loopx`);
  writeFileSync(join(first, '.loopx/config.yaml'), JSON.stringify({ checks: { test: { run: check } } }));
  for (const step of ['add -A', 'commit -m Start', 'push -u origin HEAD']) git(first, step.split(' '));
  for (let n = 1; n < clones; n++) git(base, ['clone', remote, `clone-${n}`]);
  writeFileSync(join(remote, 'hooks/pre-receive'), '#!/bin/sh\necho >> pushes\n', { mode: 0o755 });
  const plan = {
    goal: { id: 'bench', objective: 'Measure', quota: { slots: 1000, window: '24h' } },
    todos: Array.from({ length: todos }, (_, n) => ({ id: `t${n}`, title: `Todo ${n}` })),
    gates,
  };
  writeFileSync(join(base, 'plan.json'), JSON.stringify(plan));
  return {
    clones: Array.from({ length: clones }, (_, n) => join(base, `clone-${n}`)),
    run: (...args) => loopx('run', '--plan', join(base, 'plan.json'), ...args),
    pushes: () => readFileSync(join(remote, 'pushes'), 'utf8').length,
  };
}

/** Starts a run, and notes in `times` when each Todo became ready and when it landed. */
function watch(cwd, [command, ...args], times, on_line = () => {}) {
  const child = spawn(command, args, { cwd, env, stdio: ['ignore', 'ignore', 'pipe'] });
  createInterface(child.stderr).on('line', (line) => {
    const [, ids, what] = /^\S+ (.+?): (ready|landed)/.exec(line) ?? [];
    for (const id of ids?.split(', ') ?? []) times[what].set(id, performance.now());
    on_line(line);
  });
  return Object.assign(child, { done: new Promise((resolve) => child.on('close', resolve)) });
}

function requireLanded({ landed }, count) {
  if (landed.size !== count) throw new Error(`${landed.size} of ${count} Todos landed`);
}

/** A short run fills the cache of compiled code, so that this part measures the same alone as after others. */
async function warmUp() {
  const { clones, run } = project('warm-up', { todos: 2 });
  await watch(clones[0], run('-j', '2', '--until-idle', ...agent(0)), { ready: new Map(), landed: new Map() }).done;
}

async function throughput() {
  await warmUp();
  const { clones, run, pushes } = project('throughput', { todos: 48 });
  const [began, times] = [performance.now(), { ready: new Map(), landed: new Map() }];
  await watch(clones[0], run('-j', '8', '--until-idle', ...agent(5)), times).done;
  requireLanded(times, 48);
  const [took, each] = [Math.max(...times.landed.values()) - began, pushes() / 48];
  return [
    {
      work: 'run: 48 Todos of 5 s on 8 jobs, from its start to the last landing',
      measured: `${ms(took)}, ${(took / 30_000).toFixed(2)} × the ideal`,
      target: '1.2 ×',
      ok: took <= 36_000,
    },
    { work: 'run: pushes for each Todo', measured: each.toFixed(2), target: '1.5', ok: each <= 1.5 },
  ];
}

/** Each clone has one job, and its turns take between 4 and 10 s before the check. */
async function latency() {
  const todos = 40;
  const { clones, run } = project('latency', { todos, check: 'sleep 5', clones: 4 });
  const times = { ready: new Map(), landed: new Map() };
  const words = run(...agent('$((4 + $(expr "$LOOPX_TODO_ID" : "t\\(.*\\)" \\| 0) * 5 % 7))'));
  const children = [];
  const stopAtEnd = (line) => line.includes('waits to be merged') && children.map((child) => child.kill('SIGINT'));
  for (const cwd of clones) {
    await new Promise((begun) =>
      children.push(watch(cwd, words, times, (line) => (line.includes('started') ? begun() : stopAtEnd(line)))),
    );
    await new Promise((resolve) => setTimeout(resolve, 2000));
  }
  await Promise.all(children.map(({ done }) => done));
  requireLanded(times, todos);
  const waits = [...times.landed].map(([id, at]) => at - times.ready.get(id)).sort((a, b) => a - b);
  const most = waits[Math.ceil(todos * 0.95) - 1];
  return {
    work: 'run: 4 clones and a check of 5 s, from ready to landed for 95% of Todos',
    measured: ms(most),
    target: '15 s',
    ok: most <= 15_000,
  };
}

function memory() {
  const { clones, run } = project('memory', { todos: 96 });
  const peak = peakMemory(clones[0], run('-j', '32', '--until-idle', ...agent(5)), 10);
  return { work: 'run: memory at 32 jobs', measured: `${peak} MB`, target: '300 MB', ok: peak < 300 };
}

/** The CPU time of a run and of every git process that it starts, from the shell's `times`. */
function waiting() {
  const { clones, run } = project('waiting', { todos: 96, gates: [{ question: 'Go on?', blocks_goal: true }] });
  const cpuSeconds = (seconds) => {
    const words = run('-j', '32', '--max-time', `${seconds}s`, ...agent(0));
    const output = execFileSync('sh', ['-c', '"$@" >/dev/null 2>&1; times', 'sh', ...words], { cwd: clones[0], env });
    const children = output.toString().trim().split('\n').at(-1);
    return [...children.matchAll(/(\d+)m([\d.]+)s/g)].reduce((sum, [, m, s]) => sum + m * 60 + Number(s), 0);
  };
  cpuSeconds(5);
  const share = ((cpuSeconds(WAIT_S + 5) - cpuSeconds(5)) / WAIT_S) * 100;
  return {
    work: `run: CPU over ${WAIT_S} s of waiting`,
    measured: `${share.toFixed(2)}%`,
    target: '1%',
    ok: share < 1,
  };
}

const PARTS = { throughput, latency, memory, waiting };

/** LOOPX_BENCH names some of the parts, separated by commas. */
export default async function measureLanding() {
  const rows = [];
  for (const name of process.env.LOOPX_BENCH?.split(',') ?? Object.keys(PARTS)) rows.push(await PARTS[name]());
  return rows.flat();
}
