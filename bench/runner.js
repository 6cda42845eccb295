// What the runner adds to a turn, and what a waiting loop costs. Both use a bare remote on the same disk.
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';

const BIN = fileURLToPath(new URL('../bin/loopx.cjs', import.meta.url));
const TURNS = 9;
const START_S = 5;
const WAIT_S = 60;
const WAKES = 600;
const AGENT = ['sh', '-c', 'echo work > "$LOOPX_TODO_ID.txt"'];

function project(root, name, { config = {}, goal, gates }) {
  const env = { PATH: process.env.PATH, HOME: root, GIT_CONFIG_NOSYSTEM: '1' };
  const cwd = join(root, name);
  const run = (program, ...args) => execFileSync(program, args, { cwd, env, encoding: 'utf8', stdio: 'pipe' });
  const loopx = (...args) => run(process.execPath, BIN, ...args);
  mkdirSync(join(cwd, '.loopx'), { recursive: true });
  writeFileSync(join(cwd, '.loopx/config.yaml'), JSON.stringify(config));
  const todos = Array.from({ length: 100 }, (_, n) => ({ id: `t${n}`, title: `Todo ${n}` }));
  writeFileSync(`${cwd}.yaml`, JSON.stringify({ goal: { id: 'bench', objective: 'Measure', ...goal }, todos, gates }));
  run('git', 'init', '--bare', `${cwd}.git`);
  run(
    'sh',
    '-c',
    'git init && git add -A && git commit -m Start && git remote add origin "$0" && git push -u origin HEAD',
    `${cwd}.git`,
  );
  loopx('init');
  loopx('goal', 'apply', `${cwd}.yaml`);
  loopx('start-goal', '--host-surface', 'shell', '--agent-id', 'builder', '--bind-worktree');
  return { cwd, env, run, loopx };
}

/** The whole process of `turn run-once`, around an agent that takes a few milliseconds. */
function turnMs({ loopx }) {
  const times = Array.from({ length: TURNS }, () => {
    const began = performance.now();
    const { outcome } = JSON.parse(loopx('turn', 'run-once', '--json', '--', ...AGENT));
    if (outcome !== 'done') throw new Error(`the turn ended as ${outcome}`);
    return performance.now() - began;
  });
  return times.sort((a, b) => a - b)[TURNS >> 1];
}

/** The CPU seconds of a loop and of every git process that it starts, from the shell's `times`. */
function cpuSeconds({ run }, seconds) {
  const loop = [process.execPath, BIN, 'turn', 'loop', '--max-time', `${seconds}s`, '--', ...AGENT];
  const children = run('sh', '-c', '"$@" >/dev/null && times', 'sh', ...loop)
    .trim()
    .split('\n')
    .at(-1);
  return [...children.matchAll(/(\d+)m([\d.]+)s/g)].reduce((sum, [, m, s]) => sum + m * 60 + Number(s), 0);
}

/** How much the live heap grows from the first third of many wakes to the last, in simulated time. */
async function heapGrowthMb({ cwd, env }) {
  const { open, waitForWork } = await import('../dist/index.js');
  setFlagsFromString('--expose-gc');
  const collect = runInNewContext('gc');
  const [stop, heaps] = [new AbortController(), []];
  let [now, wakes] = [Date.now(), 0];
  const on_event = () => {
    if (++wakes % (WAKES / 3)) return;
    collect();
    heaps.push(process.memoryUsage().heapUsed);
    if (wakes === WAKES) stop.abort();
  };
  const session = await open({ cwd, env, signal: stop.signal, clock: () => new Date(now).toISOString() });
  const sleep = async (ms) => {
    now += ms;
  };
  await waitForWork(session, { poll: '30m', on_event, sleep });
  return (heaps[2] - heaps[0]) / 2 ** 20;
}

export default async function measureRunner() {
  const root = mkdtempSync(join(tmpdir(), 'loopx-bench-'));
  writeFileSync(join(root, '.gitconfig'), '[user]\nname = maintainer\nemail = maintainer@example.com\n');
  try {
    const plain = turnMs(project(root, 'plain', {}));
    const config = { before_turn: { use: 'git' }, publish: { use: 'git' } };
    const paired = turnMs(project(root, 'paired', { config, goal: { done_when: 'pushed' } }));
    const waiting = project(root, 'waiting', { gates: [{ question: 'Go on?', blocks_goal: true }] });
    // Only the first loop has to make the private clone.
    cpuSeconds(waiting, START_S);
    const share = ((cpuSeconds(waiting, START_S + WAIT_S) - cpuSeconds(waiting, START_S)) / WAIT_S) * 100;
    const growth = await heapGrowthMb(waiting);
    return [
      { work: 'runner: one turn, 100 Todos', measured: `${plain.toFixed(0)} ms`, target: '1000 ms', ok: plain <= 1000 },
      {
        work: 'runner: one turn with branch, commit and push',
        measured: `${paired.toFixed(0)} ms`,
      },
      { work: `waiting loop: CPU over ${WAIT_S} s`, measured: `${share.toFixed(2)}%`, target: '1%', ok: share < 1 },
      {
        work: `waiting loop: heap growth over ${(WAKES * 2) / 3} wakes`,
        measured: `${growth.toFixed(2)} MB`,
        target: '1 MB',
        ok: growth < 1,
      },
    ];
  } finally {
    rmSync(root, { recursive: true, force: true });
  }
}
