// The board in a real Chromium, with axe-core.
import { once } from 'node:events';
import { renameSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';
import { landing } from '../board/landed.js';
import { served } from '../board/served.js';
import { crowd, MARKUP, story } from '../people/story.js';
import { project } from '../support/world.js';
import { button, enterKey, faultsOf, isInView, link, press, told, useChromium } from './board-browser.js';

const visit = useChromium();
const PHONE = { viewport: { width: 320, height: 640 } };

const fileOf = async (repo) => pathToFileURL((await repo.ok('board --out ../board.html')).file).href;

test('markup stays text on every page of a snapshot, even with the content policy switched off', async () => {
  const { repo } = await story();
  await repo.ok('todo add --id x --depends-on c', [MARKUP], '--label', [MARKUP], '--body', [MARKUP]);
  await repo.ok('gate open --blocks x', [MARKUP]);
  const { page, errors, requests } = await visit(await fileOf(repo), {
    bypassCSP: true,
    timezoneId: 'Asia/Tokyo',
    locale: 'en-US',
  });
  await page.getByText('Snapshot of Jan 9, 2:00 AM GMT+9').waitFor();
  expect(await page.locator('#asks .question').last().textContent()).toBe(MARKUP);
  await page.locator('#at_ship_todo_x a').click();
  expect(await page.locator('#body .text').textContent()).toBe(MARKUP);
  await page.goto(`${page.url().split('#')[0]}#goal=${encodeURIComponent(MARKUP)}`);
  await page.getByText('There is no Goal').waitFor();
  expect([await page.locator('img, form').count(), await page.title(), errors]).toEqual([0, '(2) loopx board', []]);
  expect(requests.filter((url) => !url.startsWith('file:'))).toEqual([]);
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

test('a page carries on when its board starts again, and gives nothing to another program on that port', async () => {
  const { repo } = await project();
  const first = await served(repo);
  const { page } = await visit(first.url);
  await page.getByLabel('Note').fill('Private words');
  await first.close();
  await page.getByText('Start it again with loopx board').waitFor();

  const heard = [];
  const other = createServer((request, response) => {
    heard.push(JSON.stringify([request.method, request.url, request.headers]));
    response.writeHead(200, { 'loopx-start': 'made up', 'loopx-pass': request.headers['loopx-pass'] });
    response.end('<div id="board">Forged</div>');
  });
  await once(other.listen(new URL(first.url).port, '127.0.0.1'), 'listening');
  await page.getByText('something else answers at its address').waitFor();
  await press(button(page, 'code'));
  await page.locator('.said').getByText('Nothing was written').waitFor();
  other.close().closeAllConnections();
  await once(other, 'close');
  expect(heard.join()).not.toMatch(new RegExp(`POST|${new URL(first.url).pathname.slice(1, -1)}`));
  expect([heard.length > 0, await page.getByText('Forged').count()]).toEqual([true, 0]);

  const second = await served(repo);
  await page.getByText('Live', { exact: true }).waitFor();
  await page.locator('.said').getByText('It is back').waitFor();
  await press(button(page, 'code'));
  await enterKey(page, second.key);
  await told(page, 'Answered Gate "g": code.');
  expect((await repo.ok('gate show g')).gate.answer.note).toBe('Private words');
});

test('a large diff comes as it is read, and a line of it can be steered about by keyboard', async () => {
  const numbered = (count) => Array.from({ length: count }, (_, n) => `const line${n + 1} = ${n};\n`).join('');
  const { repo, land } = await landing({ todos: [{ id: 'a', title: 'Much' }], files: { 'old.js': numbered(50) } });
  const files = Object.fromEntries(Array.from({ length: 30 }, (_, n) => [`src/f${n + 10}.js`, numbered(40)]));
  const broken_lines = { search: 'whole', unnoticed: [{ file: 'src/f39.js', line: 30, change: 'removed' }] };
  await land('a', { ...files, 'old.js': numbered(51), 'big.js': numbered(1600) }, { broken_lines });
  const board = await served(repo, { pace: {} });
  const { page, errors } = await visit(`${board.url}#changes=file`);
  const file = (path) => page.locator(`[data-path="${path}"]`);
  await button(page, 'Show its 1,600 changed lines').waitFor();
  await button(file('old.js'), 'Show the whole file').click();
  await file('old.js').locator('[data-new="1"]').waitFor();

  await link(page.locator('#marks'), 'src/f39.js:30').click();
  await expect.poll(() => isInView(page.locator('.unnoticed')), { timeout: 30_000 }).toBe(true);
  await button(file('src/f39.js'), 'Steer about line 30').focus();
  await page.keyboard.press('ArrowDown');
  await page.keyboard.press('Enter');
  await page.keyboard.type('Rename it');
  await page.waitForFunction(() => !document.querySelector('[data-next]'));
  expect(await isInView(page.locator('.is-picked'))).toBe(true);

  await link(page, 'Overview').click();
  await page.locator('#todos').waitFor();
  await page.goBack();
  await page.getByText('Steer about src/f39.js, line 31').waitFor();
  await button(page.locator('#line'), 'Steer').click();
  await enterKey(page, board.key);
  await told(page, 'Your request waits');
  expect((await repo.ok('goal show')).goal.requests[0].text).toMatch(/^Rename it\n.*line 31 of "src\/f39.js"/);
  await button(page, 'Show its 1,600 changed lines').click();
  await file('big.js').locator('[data-new="1600"]').waitFor({ state: 'attached' });
  expect([await page.locator('#line').isVisible(), errors]).toEqual([false, []]);
});

test('any of 1,000 Todos can be reached by keyboard', async () => {
  const { page, errors } = await visit(await fileOf((await crowd(1000)).repo), PHONE);
  expect([await page.locator('.todo').count(), await page.locator('.graph a').count()]).toEqual([25, 40]);
  await link(page, 'Show 100 more of 975').press('Enter');
  await expect.poll(() => page.locator('.todo').count()).toBe(125);
  await page.keyboard.press('Tab');
  expect(
    await page.evaluate(() => document.activeElement.closest('li').previousSibling.matches(':nth-child(25)')),
  ).toBe(true);
  await page.keyboard.press('/');
  await page.keyboard.type('number 987');
  await link(page, 'Item number 987').press('Enter');
  await page.getByText('It waits for t986').waitFor();
  expect([await isInView(page.locator('h2').first()), errors]).toEqual([true, []]);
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
