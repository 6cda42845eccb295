// `loopx run` on real repositories, with agents that are shell scripts.

import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { runGoals } from '../../src/index.ts';
import { BIN, world } from '../support/world.js';

/** A check that passes while the file `broken` is absent. */
export const CHECK = 'test ! -e broken';

/** A repository that has never seen loopx. `config` is committed as its config file. */
export function fresh({ remote = true, files = {}, config } = {}) {
  const made = world();
  if (remote) made.home.git('init -q --bare remote.git');
  const repo = remote ? made.clone() : made.repo();
  const configFile = config && {
    '.loopx/config.yaml': JSON.stringify({ checks: { test: { run: CHECK } }, ...config }),
  };
  repo[remote ? 'push' : 'commit']({ 'README.md': 'A project\n', ...files, ...configFile }, 'Start');
  return { world: made, repo, code: remote ? made.remote : repo };
}

/**
 * The command of an agent that does what `steps` say for each Todo, and for `replan`, `audit` and `review`. A list
 * gives one step for each call, and its last is repeated. Without a step, a Todo gets a file of its own name.
 * Each call is counted in `calls`, and its packet is kept, both in the home folder.
 */
export function scripted({ root }, steps = {}) {
  const branches = Object.entries(steps).flatMap(([work, given]) =>
    [given].flat().map((step, n, all) => `${work}:${n === all.length - 1 ? '*' : n + 1})\n${step}\n;;`),
  );
  const script = `work=\${LOOPX_TODO_ID:-$LOOPX_TURN_KIND}
[ "$LOOPX_TURN_KIND" = review ] && work=review
echo "$work" >> "$HOME/calls"
call=$(grep -cx "$work" "$HOME/calls")
cp "$LOOPX_PACKET_FILE" "$HOME/packet-$work-$call"
result() { printf '%s\\n' "$@" > "$LOOPX_RESULT_FILE"; }
usage() { echo "$1" > "$LOOPX_USAGE_FILE"; }
await() { until eval "$1"; do printf .; sleep 0.1; done; echo; }
case "$work:$call" in
${branches.join('\n')}
replan:* | audit:* | review:*) ;;
*) echo "$work" > "$work.txt"; echo "Wrote $work.txt" ;;
esac
`;
  writeFileSync(join(root, 'agent.sh'), script);
  return ['sh', join(root, 'agent.sh')];
}

export const homeFile = ({ root }, name) =>
  existsSync(join(root, name)) ? readFileSync(join(root, name), 'utf8') : '';

export const allCalls = (made) => homeFile(made, 'calls').split('\n').filter(Boolean);

/** The calls but for the audit, with which every night ends. */
export const calls = (made) => allCalls(made).filter((work) => work !== 'audit');

/** The step of an auditor that finds the request met. */
export const MET = `result 'findings: [{ item: request, met: true, saw: It works }]'`;

/** A plan file for the Goal `ship`. A Todo may be given by its id alone. */
export function planFile(repo, todos, goal) {
  const listed = todos.map((todo) => (typeof todo === 'string' ? { id: todo } : todo));
  const plan = {
    goal: { id: 'ship', objective: 'Ship it', ...goal },
    todos: listed.map((todo) => ({ title: `Do ${todo.id}`, ...todo })),
  };
  return repo.plan(plan)[0];
}

/** Runs in this process with short pauses, until only waits remain. `said` is all that it reported. */
export async function run(clone, input = {}, { signal, on_event, ...hooks } = {}) {
  const events = [];
  const report = await runGoals(
    await clone.session({ signal }),
    { until_idle: true, ...input },
    {
      on_event(event) {
        events.push(event);
        on_event?.(event);
      },
      loopx: [process.execPath, BIN],
      pace: { pollMs: 200, backoffMs: 10 },
      ...hooks,
    },
  );
  const said = events.map(({ text, failure, wait }) => text ?? failure?.message ?? wait?.what ?? '').join('\n');
  return { ...report, events, said };
}

/** A project, a plan and a scripted agent, run until only waits remain. `again` carries on. */
export async function night({ todos = ['a'], goal, steps, input, hooks, ...project } = {}) {
  const made = fresh({ config: {}, ...project });
  const command = scripted(made.world, steps);
  const first = await run(made.repo, { plan: planFile(made.repo, todos, goal), command, ...input }, hooks);
  return { ...made, ...first, again: (more) => run(made.repo, { command, ...more }) };
}

export const INTO = 'loopx/goal/ship';

/** The Todos on a branch, oldest first, by their trailers. */
export const landed = (code, branch = INTO) =>
  code
    .git('log --reverse --first-parent --format=%(trailers:key=Loopx-Todo,valueonly)', branch)
    .split('\n')
    .filter(Boolean);

export const filesOn = (code, branch = INTO) => code.git('ls-tree -r --name-only', branch).split('\n');

export const branches = (code) => code.git('for-each-ref --format=%(refname:short) refs/heads').split('\n');

export const openGates = async (repo) => (await repo.ok('gate list')).gates.filter(({ status }) => status === 'open');

/** Waits for something that another process does. */
export async function until(isSo) {
  while (!(await isSo())) await new Promise((resolve) => setTimeout(resolve, 25));
}

/** Has the repository remember every tip that a branch has had. */
export const keepTips = (code) => code.git('config core.logAllRefUpdates always');

export const tipsOf = (code, branch = INTO) => code.git('reflog show --format=%H', branch).split('\n').reverse();

/** The live processes, other than this one, whose home is this world. Only Linux can tell. */
export function processesIn({ root }) {
  const pids = existsSync('/proc/self') ? readdirSync('/proc').filter((name) => /^\d+$/.test(name)) : [];
  return pids.flatMap((pid) => {
    try {
      const isOurs = `\0${readFileSync(`/proc/${pid}/environ`, 'utf8')}`.includes(`\0HOME=${root}\0`);
      return isOurs ? readFileSync(`/proc/${pid}/cmdline`, 'utf8').replaceAll('\0', ' ') : [];
    } catch {
      return [];
    }
  });
}

/** The work trees that runs have left in this world's cache folder. */
export const workTreesIn = ({ root }) =>
  readdirSync(join(root, '.cache/git-loopx/runs'), { recursive: true }).filter((path) =>
    /\/\.git$|\/worktrees\/[^/]+$/.test(path),
  );

/** The built command as a process, which ends with the test at the latest. */
export function started(clone, words) {
  const child = clone.spawn(words);
  onTestFinished(() => void child.kill('SIGKILL'));
  return child;
}
