// The board of a real `loopx run` with scripted agents. With BOARD_PICTURES=FOLDER it also saves pictures of its pages
// there, of which docs/board.png is run-light-1200.png.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { served } from '../board/served.js';
import { fresh, run, scripted } from '../run/support.js';
import { faultsOf, useChromium } from './board-browser.js';

const visit = useChromium();

const PLAN = {
  goal: {
    id: 'json-output',
    objective: 'Add --format json and --group-by, with tests',
    acceptance: ['The default output stays as it is', { text: 'The tests pass', check: 'test' }],
    checks: ['test'],
    budget_usd: 5,
  },
  todos: [
    { id: 'flags', title: 'Parse the two new flags' },
    { id: 'json', title: 'Write the report as JSON', depends_on: ['flags'] },
    { id: 'groups', title: 'Group rows by a column', depends_on: ['flags'] },
    { id: 'help', title: 'Describe both flags in --help' },
    { id: 'errors', title: 'Report errors as JSON', depends_on: ['json'] },
  ],
  gates: [
    {
      id: 'field',
      question: 'What should the error field be called?\nThe API says "code", and the logs say "error_code".',
      options: ['code', 'error_code'],
      blocks: ['errors'],
    },
  ],
};

const hold = (file) => `until test -e "$HOME/${file}"; do sleep 0.2; done`;
const STEPS = {
  flags: `printf 'export const flags = {\\n  format: ["text", "json"],\\n  groupBy: undefined,\\n};\\n' > flags.js
    echo 'Added --format and --group-by to the parser.'; usage '{"cost_usd":1.12}'`,
  json: `echo 'Reading report.js'; echo 'Writing test/json.test.js'; ${hold('go')}; echo 'Running npm test'; ${hold('end')}`,
  groups: `echo 'Reading table.js'; echo 'Editing table.js'; ${hold('end')}`,
  help: `await 'grep -q json "$HOME/calls"'; echo 'Both flags' > help.txt; echo 'Described both flags.'; usage '{"cost_usd":0.31}'`,
};
/** It takes its time only when `help` is tried on top of `flags`, for landing. */
const CHECK = `test ! -e help.txt || test ! -e flags.js || ${hold('end')}`;

test('it shows each job with its live log, what is landing, the spend, and the diff of what has landed', async () => {
  const config = { checks: { test: { run: CHECK } }, notify: { chat: { run: 'true' } } };
  const { world, repo } = fresh({ config });
  const stop = new AbortController();
  const input = { plan: repo.plan(PLAN)[0], command: scripted(world, STEPS), jobs: 3, until_idle: false };
  let running;
  const control = await new Promise((on_start, reject) => {
    running = run(repo, input, { signal: stop.signal, on_start }).catch(reject);
  });
  onTestFinished(async () => {
    writeFileSync(join(world.root, 'end'), '');
    stop.abort();
    await running;
  });
  const { url } = await served(repo, { run: control, pace: {} });
  const { page, errors } = await visit(url);
  page.setDefaultTimeout(60_000);
  await page.getByText('$1.43 of $5.00').waitFor();
  await page.locator('#run').getByText('landing', { exact: true }).waitFor();
  const job = page.locator('.job', { hasText: 'Write the report as JSON' });
  await job.getByText('Writing test/json.test.js').first().waitFor();

  async function look(name) {
    for (const [colorScheme, width] of Object.entries({ light: 1200, dark: 320 })) {
      await page.emulateMedia({ colorScheme });
      await page.setViewportSize({ width, height: 800 });
      const path =
        process.env.BOARD_PICTURES && join(process.env.BOARD_PICTURES, `${name}-${colorScheme}-${width}.png`);
      if (path) await page.screenshot({ path, fullPage: true });
      expect.soft(await faultsOf(page)).toEqual([]);
    }
  }
  await look('run');
  await job.getByText('Live log').click();
  writeFileSync(join(world.root, 'go'), '');
  await job.getByRole('log').getByText('Running npm test').waitFor();
  await look('log');

  await page.locator('#todos').getByRole('link', { name: 'Parse the two new flags' }).click();
  await page.locator('.diff .added').getByText('export const flags').waitFor();
  expect(await page.locator('main').innerText()).toMatch(
    /checks pass[\s\S]*The commit that landed on loopx\/goal\/json-output/,
  );
  await look('todo');
  expect(errors).toEqual([]);
});
