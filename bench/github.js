// Counts requests to the stand-in for GitHub: those of an idle sync, and all that a night's work causes.
import { execFile } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { build } from 'rolldown';
import { env, folder, git, loopx, root } from './measure.js';

const TURNS = 18;
const LABEL = 'loopx';

/** Each turn takes a few seconds, so that runners have time to poll. */
const AGENT = `if [ -n "$LOOPX_TODO_ID" ]; then sleep 3; echo done > "$LOOPX_TODO_ID.txt"; fi
echo '{"cost_usd":0.1}' > "$LOOPX_USAGE_FILE"
`;

async function loadStandIn() {
  const file = join(root, 'stand-in.mjs');
  const input = fileURLToPath(new URL('../test/github/stand-in/index.ts', import.meta.url));
  await build({ input, platform: 'node', output: { file } });
  return import(pathToFileURL(file));
}

/** A repository with GitHub set up. `as(login)` gives a new clone, and runs loopx there with that login's token. */
async function project(name, config) {
  const remote = folder(`${name}/remote.git`);
  git(remote, ['init', '-q', '--bare']);
  const github = await (await loadStandIn()).startGitHub({ remote });
  let clones = 0;
  const as = (login) => {
    const cwd = join(root, name, `clone-${++clones}`);
    git(root, ['clone', '-q', '--no-local', remote, cwd]);
    git(cwd, ['config', 'loopx.issues', 'true']);
    const options = { cwd, env: { ...env, ...github.env(login) } };
    const run = (...args) =>
      promisify(execFile)(process.execPath, loopx(...args).slice(1), options).catch((error) =>
        // Exit 10 says that only waits remain.
        error.code === 10 ? error : Promise.reject(error),
      );
    return Object.assign(run, { cwd });
  };
  const maintainer = as('maintainer');
  const { cwd } = maintainer;
  const push = () => ['add -A', 'commit -q -m Start', 'push -q origin HEAD'].map((line) => git(cwd, line.split(' ')));
  mkdirSync(join(cwd, '.loopx'));
  const all = { checks: { test: { run: 'true' } }, budget_usd: 100, ...config };
  writeFileSync(join(cwd, '.loopx/config.yaml'), JSON.stringify(all));
  push();
  await maintainer('init');
  await maintainer(...`github setup --notify maintainer --label ${LABEL} --uses example/git-loopx@v1`.split(' '));
  push();
  return { github, as, maintainer };
}

async function idleSync() {
  const { github, as } = await project('idle');
  for (let count = 0; count < 50; count++) {
    const issue = github.openIssue({ body: 'Do it', labels: [LABEL] });
    // With these, no one page holds all comments.
    for (const text of ['Me too', 'Any news?', 'Thanks']) github.comment(issue, 'stranger', text);
  }
  await as()('github', 'sync');
  const fresh = as();
  const { length } = await github.during(() => fresh('github', 'sync'));
  const goals = JSON.parse((await fresh('status', '--json')).stdout).goals.length;
  await github.stop();
  return {
    work: `An idle sync in a fresh clone, with ${goals} Goals made from issues`,
    measured: `${length} requests`,
    target: 'at most 10',
    ok: goals === 50 && length <= 10,
  };
}

/**
 * Runs the workflow after each dispatch and each command, one run at a time. The runs that GitHub starts for its own
 * events, such as an opened pull request or the end of CI, are not played.
 */
async function withWorkflow({ github, as }, work) {
  const workflow = as();
  const wakings = () =>
    github.dispatches.length + github.comments.filter(({ body }) => body.startsWith('/loopx')).length;
  let [served, isOver] = [0, false];
  const serving = (async () => {
    while (!isOver || served < wakings()) {
      const due = wakings();
      await (served < due ? workflow('github', 'sync') : new Promise((resolve) => setTimeout(resolve, 100)));
      served = due;
    }
  })();
  await work().finally(() => {
    isOver = true;
  });
  await serving;
}

/** Answers the question `g` once it is posted. */
function answerWhenAsked(github) {
  github.before = () => {
    const asked = github.comments.find(({ body }) => body.includes('/loopx approve g\n'));
    if (!asked) return;
    github.before = undefined;
    github.comment(asked.thread, 'maintainer', '/loopx approve g');
  };
}

async function night({ work, goal, most }, made, runners) {
  const { github, maintainer } = made;
  const agent = join(root, 'agent.sh');
  writeFileSync(agent, AGENT);
  answerWhenAsked(github);
  await withWorkflow(made, () => runners(['--', 'sh', agent]));
  const { requests, comments } = github;
  const writes = requests.filter(({ method }) => method !== 'GET');
  const keys = comments.map(({ thread, body }) => `${thread} ${body.split('\n')[0]}`);
  const doubled = writes.filter(({ method }) => method === 'DELETE').length + keys.length - new Set(keys).size;
  const measured = `${requests.length} requests, ${writes.length} writes, ${doubled} posted twice`;
  const isCheap = requests.length <= most.requests && writes.length <= most.writes;
  const { todos } = JSON.parse((await maintainer('todo', 'list', '--all', '--goal-id', goal, '--json')).stdout);
  const done = todos.filter(({ state }) => state === 'done').length;
  await github.stop();
  return {
    work: `${work}: ${done} Todos, a question and the workflow`,
    measured,
    target: `at most ${most.requests} requests and ${most.writes} writes`,
    ok: isCheap && doubled === 0 && done === TURNS,
  };
}

async function threeJobs() {
  const made = await project('jobs');
  const { github, as, maintainer } = made;
  const parent = github.openIssue({ body: 'Do all of it', labels: [LABEL] });
  for (let count = 0; count < TURNS; count++) github.openIssue({ parent });
  await as()('github', 'sync');
  const work = 'Three `run --all` on the Goal of an issue';
  return night({ work, goal: `issue-${parent}`, most: { requests: 400, writes: 60 } }, made, async (agent) => {
    await maintainer('gate', 'open', 'May we?', '--id', 'g', '--blocks', `issue-${parent + TURNS}`);
    await Promise.all([1, 2, 3].map(() => as()('run', '--all', '--until-idle', ...agent)));
  });
}

async function threeLoops() {
  const made = await project('loops', { before_turn: { use: 'git' }, publish: { use: 'git' } });
  const { as, maintainer } = made;
  const todos = Array.from({ length: TURNS }, (_, count) => ({ id: `t${count}`, title: `Part ${count}` }));
  const plan = { goal: { id: 'ship', objective: 'Ship', checks: ['test'], done_when: 'pushed' }, todos };
  writeFileSync(join(root, 'plan.json'), JSON.stringify(plan));
  await maintainer('goal', 'apply', join(root, 'plan.json'));
  const work = 'Three `turn loop`s with a pull request for each Todo';
  return night({ work, goal: 'ship', most: { requests: 500, writes: 80 } }, made, async (agent) => {
    await maintainer('gate', 'open', 'May we?', '--id', 'g', '--blocks', `t${TURNS - 1}`);
    const loop = async (id) => {
      const clone = as('writer');
      await clone(...`start-goal --host-surface shell --new-peer --agent-id ${id}`.split(' '));
      await clone('turn', 'loop', '--agent-id', id, '--max-turns', `${TURNS / 3}`, ...agent);
    };
    await Promise.all(['one', 'two', 'three'].map(loop));
  });
}

export default async () => [await idleSync(), await threeJobs(), await threeLoops()];
