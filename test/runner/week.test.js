// A maintainer's week. Git, the remote and the checks are real; GitHub is the stand-in, and the agents are scripts.
import { execFileSync } from 'node:child_process';
import { rmSync, writeFileSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { runLoop } from '../../src/engine/loop/index.ts';
import { startGitHub } from '../github/stand-in/index.ts';
import { project } from '../support/world.js';
import { read, subjects } from './support.js';

/** What each Todo depends on. */
const NEEDS = {
  parse: [],
  format: [],
  colour: [],
  quiet: [],
  paging: [],
  errors: [],
  stream: ['parse'],
  schema: ['parse', 'format'],
  help: ['colour'],
  exit: ['errors'],
  version: ['stream', 'schema', 'help', 'exit', 'quiet', 'paging'],
  release: ['version'],
};

const TODOS = Object.keys(NEEDS).length;

const PLAN = {
  goal: {
    id: 'json',
    objective: 'Ship JSON output',
    done_when: 'merged',
    checks: ['test'],
    acceptance: [{ text: 'Every module loads', check: 'test' }],
    quota: { slots: 50, window: '7d' },
  },
  todos: Object.entries(NEEDS).map(([id, depends_on]) => ({
    id,
    title: `Add ${id}`,
    depends_on,
    write_scope: [`src/${id}.js`],
    effects: id === 'release' ? ['release:v1.0.0'] : [],
  })),
  gates: [{ id: 'name', question: 'What is the error field called?', options: ['code'], blocks: ['errors'] }],
};

const FILES = {
  '.loopx/config.yaml': 'checks: { test: { run: node test.js } }\nbefore_turn: { use: git }\npublish: { use: git }\n',
  'test.js': "for (const name of require('fs').readdirSync('src')) require('./src/' + name)();\n",
  'src/main.js': 'module.exports = () => 0;\n',
};

/** What an agent does with a packet. `tries` counts the turns on each Todo, over all agents. */
function work(clone, id, packet, tries) {
  const mended = /^repair/.test(id) && /src\/\w+\.js/.exec(packet)[0];
  if (mended)
    return clone.write({
      [mended]: read(clone, mended)
        .replace(/var (?=value)/, 'const ')
        .replace('// TODO', ''),
    });
  if (id === 'release') return clone.git('push -q origin HEAD:refs/tags/v1.0.0');
  if (id === 'paging' && tries === 1) return;
  const value = id === 'errors' ? /answered "(\w+)"/.exec(packet)[1] : id;
  const lines = [
    ...NEEDS[id].map((needed) => `require('./${needed}.js');`),
    `${id === 'format' ? 'var' : 'const'} value = '${value}';${id === 'colour' ? ' // TODO' : ''}`,
    id === 'paging' && tries === 2 ? 'throw new Error();' : 'module.exports = () => value;',
  ];
  clone.write({ [`src/${id}.js`]: `${lines.join('\n')}\n` });
  if (id === 'quiet' && tries === 1) rmSync(clone.dir, { recursive: true });
}

/** The auditor tries the request: it runs the module of each Todo, in the code that it has been shown. */
function audit(clone, resultFile) {
  const modules = Object.keys(NEEDS).slice(0, -1);
  const script = `${JSON.stringify(modules)}.map((id) => require('./src/' + id)()).join()`;
  const saw = execFileSync(process.execPath, ['-p', script], { cwd: clone.dir, encoding: 'utf8' }).trim();
  const met = saw === modules.join().replace('errors', 'code');
  writeFileSync(resultFile, JSON.stringify({ findings: [{ item: 'request', met, saw }] }));
  return { ok: true };
}

test(`three runners finish ${TODOS} Todos, and the person only reviews, answers and merges`, async () => {
  const { world, repo } = await project({ plan: PLAN, remote: true, files: FILES });
  world.setTime(Date.now());
  const clock = () => world.env.LOOPX_NOW;
  const github = await startGitHub({ remote: world.remote.dir, now: () => new Date(clock()) });
  onTestFinished(() => github.stop());
  await repo.with(github.env('owner')).ok('github setup --notify maintainer');
  github.repository.protect('main');
  const workflow = world.clone().with({ ...github.env(), GITHUB_ACTIONS: 'true' });
  const [began, tries, reports, story] = [Date.parse(clock()), {}, [], []];

  const grep = (commit, word) =>
    /^\w+:(\S+):(\d+):/.exec(
      world.remote
        .git(`grep -n -e "${word}" -e "=> 0" ${commit} -- src`)
        .split('\n')
        .find((line) => line.includes(word)) ?? '',
    );
  const remarks = (found, text) => (found ? [{ path: found[1], line: Number(found[2]), text }] : []);
  const told = (text) =>
    github.comments.filter((each) => github.notified(each).includes('maintainer') && text.test(each.body));
  /** CI reports, the workflow syncs, and the maintainer acts on what has reached them. */
  async function meanwhile() {
    const open = github.threads.filter(
      ({ number, pull }) => pull && github.pull(number) && !github.thread(number).closed,
    );
    for (const { number, pull } of open) {
      if (github.runs.some(({ sha }) => sha === pull.head)) continue;
      const found = grep(pull.head, 'var ');
      github.check(number, 'lint', found ? 'failure' : 'success', remarks(found, 'Do not use var'));
      if (found) story.push('red CI');
    }
    await workflow.ok('github sync');
    const [question] = told(/error field/);
    if (question && !story.includes('answer') && Date.parse(clock()) - began > 29 * 3_600_000) {
      github.comment(question.thread, 'maintainer', '/loopx answer name code');
      story.push('answer');
    }
    for (const { number, pull } of open) {
      const green = github.runs.some(({ sha, result }) => sha === pull.head && result === 'success');
      if (!green || !told(/./).some(({ thread }) => thread === number) || pull.reviews.at(-1)?.commit === pull.head)
        continue;
      const found = grep(pull.head, 'TODO');
      github.review(number, 'maintainer', found ? 'CHANGES_REQUESTED' : 'APPROVED', '', remarks(found, 'Remove this'));
      if (found) story.push('changes requested');
      else github.check(github.merge(number, 'squash'), 'lint', 'success');
    }
    await workflow.ok('github sync');
  }

  // Time passes only while every runner sleeps.
  const [sleepers, ended] = [[], []];
  let running = 0;
  let settled = () => {};
  const check = () => sleepers.length === running && settled();
  async function start(id) {
    const clone = world.clone().with({ ...github.env('writer'), LOOPX_AGENT_ID: id });
    await clone.ok('start-goal --host-surface shell', ended.length ? [] : ['--new-peer']);
    const agent = async ({ packet, env }) => {
      if (env.LOOPX_TURN_KIND === 'audit') return audit(clone, env.LOOPX_RESULT_FILE);
      const todo = env.LOOPX_TODO_ID;
      tries[todo] = (tries[todo] ?? 0) + 1;
      work(clone, todo, packet, tries[todo]);
      return { ok: true, summary: 'Done, and all tests pass.' };
    };
    const sleep = () => new Promise((wake) => sleepers.push(wake) && check());
    const on_event = ({ report }) => report && reports.push(report);
    const session = await clone.session({ clock });
    running++;
    runLoop(session, { agent, sleep, on_event, max_time: '7d' })
      .catch((error) => ({ stopped: error.message, agent_id: id }))
      .then((result) => ended.push(result) && running-- && check());
  }
  for (const id of ['one', 'two', 'three']) await start(id);
  for (;;) {
    await new Promise((resolve) => {
      settled = resolve;
      check();
    });
    if (running === 0) break;
    await meanwhile();
    world.advance({ hours: 8 });
    if (running === 2 && ended.length === 1 && ended[0].agent_id) await start(ended[0].agent_id);
    for (const wake of sleepers.splice(0)) wake();
  }

  expect(ended.map(({ stopped }) => stopped)).toEqual([
    expect.stringContaining('is gone'),
    'closed',
    'closed',
    'closed',
  ]);
  expect(story.sort()).toEqual(['answer', 'changes requested', 'red CI']);
  expect(tries).toMatchObject({ paging: 3, quiet: 2, errors: 1, release: 1 });
  const reader = world.clone();
  expect((await reader.ok('status')).goals).toMatchObject([{ status: 'closed', outcome: 'achieved' }]);
  const audits = reports.filter(({ turn }) => turn.kind === 'audit');
  expect(audits.map(({ outcome, failure }) => [outcome, failure])).toEqual([['done', undefined]]);
  expect((await reader.ok('goal report --goal-id json')).verified).toBe(true);
  await reader.ok('verify');

  const log = world.remote.git('log --format=%B loopx/state');
  for (const id of Object.keys(NEEDS)) expect(log.match(new RegExp(`Complete ${id}:`, 'g')), id).toHaveLength(1);
  for (const id of Object.keys(NEEDS).slice(0, -1))
    expect(read(reader, `src/${id}.js`), id).toMatch(/const value.*; *\nmodule/);
  expect(read(reader, 'src/errors.js')).toContain("'code'");
  expect(reader.git('rev-parse v1.0.0')).toBe(reader.git('rev-parse main'));
  expect(reader.git('rev-list --count main')).toBe(String(TODOS));

  // Each Todo, and two repairs. The two lies, the lost turn and the audit spent nothing.
  const progress = reports.filter(({ turn, outcome }) => turn.kind === 'todo' && outcome !== 'no_progress');
  expect([progress.length, (await reader.ok('quota show')).quota.spent]).toEqual([TODOS + 2, TODOS + 2]);
  expect(subjects(world.remote).filter((subject) => subject.startsWith('Ask'))).toEqual([]);
}, 600_000);
