import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { runLoop, runOnce } from '../../src/engine/loop/index.ts';
import { BIN, project } from '../support/world.js';

export const ONE_TODO = {
  goal: { id: 'ship', objective: 'Ship it', acceptance: [{ text: 'Tests pass', check: 'test' }] },
  todos: [{ id: 'a', title: 'First', checks: ['test'] }],
};

// Checks, notifiers and most agents are shell lines here, since Node takes many times as long to start.
export const CHECK = { test: { run: 'test ! -e broken' } };

/** A project with the agent `builder`. `repo` acts as the maintainer, and `lane` as the agent in the same folder. */
export async function setUp({ goal, config, remote, files, ...plan } = {}) {
  const made = await project({
    plan: { ...ONE_TODO, ...plan, goal: { ...ONE_TODO.goal, ...goal } },
    remote,
    files: { '.loopx/config.yaml': JSON.stringify({ checks: CHECK, ...config }), ...files },
  });
  return { ...made, lane: await made.repo.lane('builder') };
}

/** The words that run a script as the agent command. */
export const node = (script) => ['--', process.execPath, '-e', script];

/** The command line of this build, for a shell agent. */
export const LOOPX = `'${process.execPath}' '${BIN}'`;

export const sh = (script) => ['--', 'sh', '-c', script];

function foundMet({ env }) {
  writeFileSync(env.LOOPX_RESULT_FILE, 'findings: [{ item: request, met: true, saw: It works }]');
  return { ok: true };
}

/** An agent that is a shell script, and so works in a tree of its own. */
export const script = (text) => ({ argv: ['sh', '-c', text] });

/** An agent in this process, which works in the user's tree as a chat does. It counts its calls but for audits. */
export function agentOf(work = () => {}) {
  const agent = async (turn) => {
    if (turn.env.LOOPX_TURN_KIND === 'audit') return foundMet(turn);
    agent.calls.push(turn);
    return { ok: true, ...(await work(turn, turn.env.LOOPX_TODO_ID)) };
  };
  return Object.assign(agent, { calls: [] });
}

/** An agent that writes one new file in each turn on a Todo. */
export function writer(clone) {
  const agent = agentOf((_, todo) => void (todo && clone.write({ [`${todo}.txt`]: `turn ${agent.calls.length}\n` })));
  return agent;
}

export const once = async (clone, options) => runOnce(await clone.session(), options);

/** Session and run options under which sleeping only moves the world's clock. `each` runs after every sleep. */
export function simulated(world, each = () => {}) {
  if (!world.env.LOOPX_NOW) world.setTime(Date.now());
  const sleep = async (ms) => {
    world.setTime(Date.parse(world.env.LOOPX_NOW) + Math.ceil(ms));
    await each(ms);
  };
  return { clock: () => world.env.LOOPX_NOW, sleep };
}

/** A loop in simulated time. */
export async function loop(clone, { each, signal, ...options } = {}) {
  const { clock, sleep } = simulated(clone.world, each);
  return runLoop(await clone.session({ clock, signal }), { poll: '1h', max_time: '30d', sleep, ...options });
}

export const subjects = (clone, since) =>
  clone
    .git('log --reverse --format=%s', [since ? `${since}..loopx/state` : 'loopx/state'])
    .split('\n')
    .filter(Boolean);

export const head = (clone) => clone.git('rev-parse loopx/state');

export const openGates = async (clone) => (await clone.ok('gate list')).gates.filter(({ status }) => status === 'open');

export const notesOf = async (clone, id) => (await clone.ok(`todo show ${id}`)).todo.notes.map(({ text }) => text);

export const read = (clone, name) =>
  existsSync(join(clone.dir, name)) ? readFileSync(join(clone.dir, name), 'utf8') : '';

/** A notifier that appends each message to a file in the home folder, and fails while `down` is there. */
export const PAGER = {
  run: 'cd "$HOME"; if [ -e down ]; then echo "no signal for process $$"; exit 7; fi; cat >> pages',
};

export const pages = (world) => read(world.home, 'pages').split('\n').filter(Boolean).map(JSON.parse);

export const hook = (gitDir, name, script) =>
  writeFileSync(join(gitDir, 'hooks', name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });

/** A process that has ended but was never collected counts as gone. */
export function isRunning(pid) {
  try {
    process.kill(pid, 0);
    return !existsSync('/proc/self') || !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));
  } catch {
    return false;
  }
}
