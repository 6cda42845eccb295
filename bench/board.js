// How soon the board can be used in Chromium, at many Goals, at many Todos and at a large diff. Needs a build.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';
import { applyPlan, open } from '../dist/index.js';
import { findProgram } from '../test/real/installed.js';
import { env, folder, git, loopx, median, ms, root, time } from './measure.js';
import { emptyState, planFile } from './states.js';

const [GOALS, TODOS] = [200, 10_000];
const DIFF = { files: 200, lines: 50 };
const ROUNDS = Number(process.env.LOOPX_BENCH_ROUNDS ?? 5);

/** Each Goal has ten Todos in a chain, and every tenth Goal a question. */
async function manyGoals() {
  const dir = emptyState('goals');
  const session = await open({ cwd: dir, env });
  for (let n = 0; n < GOALS; n++) {
    const todos = Array.from({ length: 10 }, (_, each) => ({
      id: `t${each}`,
      title: `Handle case ${each} of the importer`,
      depends_on: each ? [`t${each - 1}`] : [],
    }));
    const gates = n % 10 ? [] : [{ id: 'g', question: 'Which name should the field have?', blocks: ['t0'] }];
    await applyPlan(session, { plan: { goal: { id: `goal-${n}`, objective: `Import format ${n}` }, todos, gates } });
  }
  return { name: `${GOALS} Goals`, dir, find: `format ${GOALS - 1}`, link: `goal-${GOALS - 1}`, opened: '#todos' };
}

function manyTodos() {
  const dir = emptyState('todos');
  const plan = planFile(TODOS, (n) => n % 5 === 4 && `t${n - 1}`);
  time(dir, loopx('goal', 'apply', plan));
  const link = `Handle case ${TODOS - 1} of the importer`;
  return { name: `${TODOS.toLocaleString('en')} open Todos`, dir, find: `case ${TODOS - 1}`, link, opened: '#facts' };
}

/** One Todo of a real run has written all of it. The agent only copies the files in. */
function largeDiff() {
  const [dir, work] = [emptyState('diff'), folder('diff-work')];
  const line = (n) =>
    `export const value${n} = (rows) => rows.filter((row) => row.size > ${n}).map(({ name }) => \`\${name}!\`);`;
  for (let file = 0; file < DIFF.files; file++) {
    mkdirSync(join(work, 'src', `part${file % 10}`), { recursive: true });
    const text = Array.from({ length: DIFF.lines }, (_, n) => `${line(file * DIFF.lines + n)}\n`).join('');
    writeFileSync(join(work, 'src', `part${file % 10}`, `file${file}.js`), text);
  }
  const agent = ['sh', '-c', `test "$LOOPX_TURN_KIND" = audit || cp -R '${work}/.' .`];
  time(
    dir,
    loopx('run', '--plan', planFile(1), '--test', 'true', '--sandbox', 'off', '--until-idle', '--', ...agent),
    10,
  );
  const last = git(dir, ['ls-tree', '-r', '--name-only', 'loopx/goal/bench', 'src']).split('\n').at(-1);
  return { dir, last };
}

async function timed(step) {
  const began = performance.now();
  await step();
  return performance.now() - began;
}

/** The page is usable once its script has run and its search box is there. Then the last record is found and opened. */
async function use(page, url, { find, link, opened }) {
  const target = page.locator('.rows').getByRole('link', { name: link, exact: true });
  return {
    load: await timed(() => page.goto(url).then(() => page.locator('#find').waitFor())),
    search: await timed(() => page.fill('#find', find).then(() => target.waitFor())),
    open: await timed(() => target.click().then(() => page.locator(opened).waitFor())),
  };
}

/** The diff is usable once its files are listed and the first lines have their colours. Then the last file is opened. */
async function readDiff(page, url, { last }) {
  await page.goto(url);
  const linesOf = (file) =>
    page.waitForFunction((within) => document.querySelector(`${within} .hljs-keyword`)?.offsetHeight, file);
  const began = performance.now();
  return {
    usable: await timed(() => page.click('#hand-over .primary').then(() => linesOf('.file'))),
    last: await timed(() =>
      page.click(`.index a[href$="${encodeURIComponent(last)}"]`).then(() => linesOf(`[data-path="${last}"]`)),
    ),
    all: await page.waitForFunction(() => !document.querySelector('[data-next]')).then(() => performance.now() - began),
  };
}

/** Each round has a new server and a new page, so that neither has seen the state before. */
async function live(browser, state, visit = use) {
  const page = await browser.newPage();
  const [node, ...args] = loopx('board', '--json');
  const began = performance.now();
  const server = spawn(node, args, { cwd: state.dir, env, stdio: ['ignore', 'pipe', 'inherit'] });
  try {
    const { url } = JSON.parse(await once(server.stdout, 'data'));
    return { start: performance.now() - began, ...(await visit(page, url, state)) };
  } finally {
    // The next server takes the same port.
    await Promise.all([once(server, 'exit'), server.kill()]);
    await page.close();
  }
}

async function fromFile(browser, state, file) {
  const page = await browser.newPage();
  return use(page, pathToFileURL(file).href, state).finally(() => page.close());
}

async function mediansOf(round) {
  const rounds = [];
  for (let n = 0; n < ROUNDS; n++) rounds.push(await round());
  return Object.fromEntries(Object.keys(rounds[0]).map((key) => [key, median(rounds.map((each) => each[key]))]));
}

const row = (work, { load, search, open }, before) => ({
  work,
  measured: `load ${ms(load)}, search ${ms(search)}, open ${ms(open)}; ${before}`,
  target: '1 s each',
  ok: Math.max(load, search, open) < 1000,
});

async function rowsOf(browser, state) {
  const served = await mediansOf(() => live(browser, state));
  const file = join(root, 'board.html');
  const written = time(state.dir, loopx('board', '--out', file));
  const size = `${(statSync(file).size / 2 ** 20).toFixed(1)} MB, written in ${ms(written)}`;
  return [
    row(`the board, ${state.name}`, served, `server start ${ms(served.start)}`),
    row(`the board as one file, ${state.name}`, await mediansOf(() => fromFile(browser, state, file)), size),
  ];
}

async function diffRow(browser) {
  const state = largeDiff();
  const { usable, last, all } = await mediansOf(() => live(browser, state, readDiff));
  return {
    work: `the board, a diff of ${(DIFF.files * DIFF.lines).toLocaleString('en')} lines in ${DIFF.files} files`,
    measured: `usable in ${ms(usable)}, the last file in ${ms(last)} more; every line loaded in ${ms(all)}`,
    target: '1 s each',
    ok: Math.max(usable, last) < 1000,
  };
}

export default async function board() {
  const executablePath = findProgram('chromium');
  if (!executablePath) return [{ work: 'the board', measured: 'not measured: chromium is not on PATH' }];
  const browser = await chromium.launch({ executablePath, args: ['--disable-background-networking'] });
  try {
    return [
      ...(await rowsOf(browser, await manyGoals())),
      ...(await rowsOf(browser, manyTodos())),
      await diffRow(browser),
    ];
  } finally {
    await browser.close();
  }
}
