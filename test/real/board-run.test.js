// The board of a real `loopx run` with scripted agents, from the plan to the merge. With BOARD_PICTURES=FOLDER it also
// saves pictures of its pages there. docs/board.png is board.png among them.
import { execSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { served } from '../board/served.js';
import { fresh, run, scripted } from '../run/support.js';
import { button, enterKey, faultsOf, isInView, link, press, told, useChromium } from './board-browser.js';
import { ODD_NAME, PLAN, PROJECT, WORK } from './board-night.js';

const PICTURES = process.env.BOARD_PICTURES;

const visit = useChromium();

const hold = (file) => `until test -e "$HOME/${file}"; do sleep 0.2; done`;
const work = (name, cost, summary) =>
  `cp -R "$HOME/work/${name}/." .; usage '{"cost_usd":${cost}}'; echo '${summary}' > "$LOOPX_SUMMARY_FILE"`;

const STEPS = {
  json: [
    `seq 200; printf '\\033[32mReading\\033[0m <b>report.js\\n'; ${hold('go')}; seq 300; echo 'Running the tests'; ${work('wrong', 0.62, 'Added JSON.')}`,
    work('json', 0.5, 'The report takes a format, and refuses one that it does not know.'),
  ],
  groups: work('groups', 0.81, 'Added groupBy, and exported it from the report.'),
  docs: work('docs', 0.12, 'Described both.'),
  replan: `usage '{"cost_usd":0.1}'; result 'reply: It stays as it is.'`,
  audit: `usage '{"cost_usd":0.25}'; result 'findings: [{ item: request, met: true, saw: "report(rows, json) printed valid JSON" }, { item: 1, met: true, saw: The text is unchanged }]'`,
};

async function look(page, name) {
  for (const [colorScheme, width] of [
    ['dark', 360],
    ...(PICTURES
      ? [
          ['light', 360],
          ['dark', 1200],
        ]
      : []),
    ['light', 1200],
  ]) {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height: 800 });
    if (PICTURES)
      await page.screenshot({ path: join(PICTURES, `${name}-${colorScheme}-${width}.png`), fullPage: name !== 'line' });
    if ((colorScheme === 'dark') === (width === 360)) expect.soft(await faultsOf(page), name).toEqual([]);
  }
}

test('a person approves the plan, follows a log, judges the night, steers, takes a Todo out, and merges', async () => {
  const config = { checks: { test: { run: 'node --test' } }, notify: { chat: { run: 'true' } } };
  const { world, repo } = fresh({ config, files: PROJECT });
  for (const [name, files] of Object.entries(WORK)) world.at(`work/${name}`).write(files);
  const stop = new AbortController();
  const input = {
    plan: repo.plan(PLAN)[0],
    command: scripted(world, STEPS),
    jobs: 2,
    approve_plan: true,
    until_idle: false,
  };
  let running;
  const control = await new Promise((on_start, reject) => {
    running = run(repo, input, { signal: stop.signal, on_start }).catch(reject);
  });
  onTestFinished(async () => {
    writeFileSync(join(world.root, 'go'), '');
    stop.abort();
    await running;
  });
  const board = await served(repo, { run: control, pace: {} });
  const { page, errors } = await visit(board.url);
  page.setDefaultTimeout(120_000);
  await page.getByText('An empty report is "[]".').waitFor();
  await look(page, 'plan');
  await press(button(page, 'approve the plan'));
  await enterKey(page, board.key);
  await page.locator('.job', { hasText: 'job-1' }).getByText('report.js').waitFor();
  await look(page, 'run');

  await link(page, 'Follow its log').click();
  const log = page.getByRole('log');
  await log.locator('.ansi-green', { hasText: 'Reading' }).selectText();
  await log.evaluate((box) => box.scrollTo(0, 500));
  writeFileSync(join(world.root, 'go'), '');
  await log.getByText('Running the tests').waitFor();
  await page.locator('main').getByText('failed', { exact: true }).waitFor();
  expect(await log.evaluate((box) => [box.scrollTop, String(getSelection()), box.querySelector('b')])).toEqual([
    500,
    'Reading',
    null,
  ]);
  await look(page, 'log');

  await link(page, 'loopx').click();
  const handOver = page.locator('#hand-over');
  await handOver.getByText('All work has passed the audit').waitFor();
  expect([await isInView(handOver.locator('.headline')), await page.locator('#trouble').count()]).toEqual([true, 0]);
  await look(page, 'hand-over');
  if (PICTURES)
    await page.screenshot({ path: join(PICTURES, 'board.png'), clip: { x: 0, y: 0, width: 1200, height: 705 } });
  await link(handOver, 'Write the report as JSON').click();
  await page.locator('#proof').getByText('prints an empty report as JSON').waitFor();
  await look(page, 'todo');
  await link(page, 'the whole log of this run').click();
  await log.getByText("'{}'").first().waitFor();

  await link(page, 'loopx').click();
  await link(page, 'Read the diff').click();
  const marked = page.locator('[data-path="src/report.js"] .unnoticed', { hasText: 'Unknown format' });
  expect(await marked.getAttribute('data-new')).toBe('6');
  await page.locator('.file', { hasText: ODD_NAME }).getByText('onerror').waitFor();
  await page.getByText('It is binary').waitFor();
  expect(await page.locator('main img, .file b:not(.mark b)').count()).toBe(0);
  await look(page, 'by-file');
  await marked.getByRole('button').click();
  await page.getByLabel('What you want at this line').fill('Test this too');
  await look(page, 'line');
  await button(page.locator('#line'), 'Steer').click();
  await told(page, 'Your request waits for the planner');

  await link(page, 'By Todo').click();
  await page.locator('.work', { hasText: 'Write the report as JSON' }).first().getByText('Take this Todo out').click();
  await page.getByText('That also takes out the 2 Todos built on it').waitFor();
  await look(page, 'by-todo');
  const docs = page.locator('#at_json-output_work_docs');
  await docs.getByText('Take this Todo out').click();
  await press(button(docs, 'Take out this Todo'));
  await told(page, 'A run takes "docs" out');

  await link(page, 'loopx').click();
  await handOver.getByText('Dropped, and so left out').waitFor();
  const merge = handOver.locator('.next .command', { hasText: 'git merge' });
  await merge.waitFor();
  expect((await repo.ok('goal show')).goal.requests[0].text).toMatch(/^Test this too\n.*line 6 of "src\/report.js"/);
  execSync(await merge.textContent(), { cwd: repo.dir, env: repo.env, stdio: 'pipe' });
  expect((await running).stopped).toBe('closed');
  await board.close();
  await page.getByText('The Goal is closed, and the board has stopped').waitFor();
  expect(await page.locator('body').innerText()).toMatch(/^(?!.*(out of date|not known)).*It is merged into main/s);
  const timeline = await page.locator('#timeline').evaluate((card) => card.textContent);
  expect(timeline).toMatch(/^(?!.*for CI).*Waiting to land/s);
  expect(timeline.match(/The call to merge/g).length).toBeGreaterThanOrEqual(2);
  await look(page, 'end');
  await link(page.locator('#todos'), 'Group rows by a column').click();
  await page.getByText('groups rows by a column').first().waitFor();
  expect(errors).toEqual([]);
}, 900_000);
