// The board in a real Chromium, with axe-core.
import { once } from 'node:events';
import { renameSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';
import { served } from '../board/served.js';
import { crowd, MARKUP, story } from '../people/story.js';
import { project } from '../support/world.js';
import { faultsOf, useChromium } from './board-browser.js';

const visit = useChromium();
const PHONE = { viewport: { width: 320, height: 640 } };

const fileOf = async (repo) => pathToFileURL((await repo.ok('board --out ../board.html')).file).href;
const button = (page, name) => page.getByRole('button', { name, exact: true });
const link = (page, name) => page.getByRole('link', { name, exact: true });
const isInView = (locator) =>
  locator.evaluate((node) => {
    const { top, bottom, height } = node.getBoundingClientRect();
    return height > 0 && top >= 0 && bottom <= innerHeight;
  });

async function enterKey(page, key) {
  await page.getByLabel('Key', { exact: true }).fill(key);
  await page.keyboard.press('Enter');
}

test('markup stays text on every page of a snapshot, even with the content policy switched off', async () => {
  const { repo } = await story();
  await repo.ok('todo add --id x --depends-on c', [MARKUP], '--label', [MARKUP], '--body', [MARKUP]);
  await repo.ok('gate open --blocks x', [MARKUP]);
  const { page, errors, requests } = await visit(await fileOf(repo), { bypassCSP: true });
  expect(await page.locator('.question').last().textContent()).toBe(MARKUP);
  await page.locator('#at_ship_todo_x a').click();
  expect(await page.locator('#body .text').textContent()).toBe(MARKUP);
  await page.goto(`${page.url().split('#')[0]}#goal=${encodeURIComponent(MARKUP)}`);
  await page.getByText('There is no Goal').waitFor();
  expect([await page.locator('img, form').count(), await page.title(), errors]).toEqual([0, '(3) loopx board', []]);
  expect(requests.filter((url) => !url.startsWith('file:'))).toEqual([]);
});

test('a person acts with the key, which the browser stores nowhere', async () => {
  const { repo } = await project();
  await repo.ok('proposal open', repo.plan({ todos: [{ id: 'e', title: 'Announce' }] }), '--name more');
  const board = await served(repo);
  const { page, errors, requests } = await visit(board.url);
  await page.getByLabel('Note').fill('It is shorter');
  await button(page, 'code').click();
  await enterKey(page, 'WRONG');
  await page.getByText('That is not the key of this board').waitFor();
  expect(await faultsOf(page)).toEqual([]);
  await enterKey(page, board.key);
  await page.getByText('Answered Gate "g": code.').waitFor();
  expect((await repo.ok('gate show g')).gate.answer).toMatchObject({ by: 'maintainer', note: 'It is shorter' });

  await page.getByText('Correct this answer').click();
  for (const [name, outcome] of [
    ['error_code', 'Corrected Gate'],
    ['Accept', 'Accepted proposal'],
    ['Pause', 'Paused Goal'],
    ['Resume', 'Resumed Goal'],
  ]) {
    await button(page, name).click();
    await page.locator('#outcome').getByText(outcome).waitFor();
  }
  await page.getByLabel('Budget $').fill('12');
  await page.keyboard.press('Enter');
  await page.getByText('nothing yet of $12.00').waitFor();
  const kept = await page.evaluate(() => [document.cookie, localStorage.length, sessionStorage.length, location.hash]);
  expect([kept, errors, requests.filter((url) => url.includes(board.key))]).toEqual([['', 0, 0, ''], [], []]);
});

test('a question that changes while the key is typed is not answered, and the note is kept', async () => {
  const { repo } = await project();
  const board = await served(repo);
  const { page } = await visit(board.url);
  await page.getByLabel('Note').fill('Fine by me');
  await button(page, 'code').click();
  await repo.ok('gate edit g --question "May the field be dropped?" --as-person');
  await page.locator('.question').getByText('May the field be dropped?').waitFor();
  await enterKey(page, board.key);
  await page.getByText('Nothing was written, because this page was out of date').waitFor();
  expect([await page.getByLabel('Note').inputValue(), (await repo.ok('gate show g')).gate.status]).toEqual([
    'Fine by me',
    'open',
  ]);
});

test("an update leaves the reader's selection, typing and page alone", async () => {
  const { repo } = await project();
  const { page, errors } = await visit((await served(repo)).url);
  await page.getByLabel('Note').fill('Half a thought');
  await page.locator('#at_ship_todo_b a').selectText();
  await repo.ok('todo edit b --priority 0 --depends-on', ['']);
  await repo.ok('gate open "And another thing?" --blocks d');
  await page.getByText('And another thing?').first().waitFor();
  expect(await page.locator('.todo').first().getAttribute('id')).toBe('at_ship_todo_b');
  expect(await page.evaluate(() => String(getSelection()))).toBe('Add schema tests');
  expect(await page.getByLabel('Note').first().inputValue()).toBe('Half a thought');

  await page.keyboard.press('/');
  await page.keyboard.type('field');
  await repo.ok('todo add --id e "Document the field-name"');
  await page.getByText('2 of 5 match').waitFor();
  await page.keyboard.type('-name d');
  await link(page, 'Document the field-name').click();
  await repo.ok('todo note e "Begun"');
  await page.getByText('Begun').waitFor();
  await page.goBack();
  await expect.poll(() => page.locator('#find').inputValue()).toBe('field-name d');
  expect(errors).toEqual([]);
});

test('a lost remote, a suspended server and a stopped one each put a warning in view', async () => {
  const { repo, world } = await project({ remote: true });
  await repo.ok('gate answer g code --as-person');
  const server = repo.spawn('board --json');
  onTestFinished(() => server.kill('SIGKILL'));
  const { page } = await visit(JSON.parse(await once(server.stdout, 'data')).url, PHONE);
  const calm = page.getByText('Nothing waits for a person');
  async function expectWarning(words) {
    await page.mouse.wheel(0, 5000);
    await page.getByRole('alert').getByText(words).waitFor();
    expect([await isInView(page.getByRole('alert').getByText(words)), await calm.isVisible()]).toEqual([true, false]);
    expect([await page.title(), await page.getByText('Live', { exact: true }).isVisible()]).toEqual([
      '(?) loopx board',
      false,
    ]);
  }
  await calm.waitFor();
  server.kill('SIGSTOP');
  await expectWarning('The board does not answer');
  server.kill('SIGCONT');
  await calm.waitFor();
  renameSync(world.remote.dir, join(world.root, 'moved'));
  await expectWarning('This may be out of date');
  server.kill();
  await expectWarning('The board has stopped');
});

test('any of 1,000 Todos can be reached by keyboard', async () => {
  const { page, errors } = await visit(await fileOf((await crowd(1000)).repo), PHONE);
  expect([await page.locator('.todo').count(), await page.locator('.graph a').count()]).toEqual([25, 40]);
  await link(page, 'Show 100 more of 975').press('Enter');
  await expect.poll(() => page.locator('.todo').count()).toBe(125);
  await page.keyboard.press('/');
  await page.keyboard.type('number 987');
  await link(page, 'Item number 987').press('Enter');
  await page.getByText('It waits for t986').waitFor();
  expect([await isInView(page.locator('h2')), errors]).toEqual([true, []]);
});

test('every page passes axe-core, in light on a desktop and in dark at 320 px', async () => {
  const { repo, builder, world } = await story();
  await repo.ok('todo add --id long', ['W'.repeat(150)], '--label', ['l'.repeat(60)]);
  await repo.ok('gate open', ['q'.repeat(400)], '--option', ['o'.repeat(60)], '--blocks d');
  await builder.ok('turn start');
  world.advance({ hours: 2 });
  const { url } = await served(repo, { pace: {} });
  for (const options of [{ colorScheme: 'light' }, { colorScheme: 'dark', ...PHONE }]) {
    const { page, errors } = await visit(url, options);
    for (const [address, part] of [
      [url, '#trouble'],
      [`${url}#goal=ship&todo=long`, '#facts'],
      [`${url}#goals=all`, '#goals'],
      [await fileOf(repo), '#trouble'],
    ]) {
      await page.goto(address);
      await page.locator(part).waitFor();
      expect.soft([await faultsOf(page), errors]).toEqual([[], []]);
    }
  }
});
