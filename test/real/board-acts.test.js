// In a real Chromium: a person acts only on what they have seen, and nothing that they type or click is lost.
import { expect, test } from 'vitest';
import { served } from '../board/served.js';
import { project } from '../support/world.js';
import { button, enterKey, faultsOf, isInView, link, press, told, useChromium } from './board-browser.js';

const visit = useChromium();

/** Questions that look alike, so that each takes the exact place of the one before. */
async function withQuestions(options) {
  const todos = Array.from({ length: 20 }, (_, n) => ({ id: `t${n}`, title: `Item ${n}` }));
  const gates = [1, 2, 3, 4].map((n) => ({ id: `q${n}`, question: `Question ${n}?`, blocks: [`t${n}`] }));
  const { repo } = await project({ plan: { goal: { id: 'ship', objective: 'Ship it' }, todos, gates } });
  const board = await served(repo, { pace: {} });
  const { page, ...seen } = await visit(board.url, options);
  const answered = async () => (await repo.ok('gate list')).gates.flatMap(({ id, answer }) => (answer ? id : []));
  return { repo, board, page, ...seen, answered, card: (id) => page.locator(`#at_ship_gate_${id}`) };
}

test('a person acts with the key, which the browser stores nowhere', async () => {
  const { repo } = await project();
  await repo.ok('proposal open', repo.plan({ todos: [{ id: 'e', title: 'Announce' }] }), '--name more');
  const board = await served(repo);
  const { page, errors, requests } = await visit(board.url);
  await page.getByLabel('Note').fill('It is shorter');
  await press(button(page, 'code'));
  await enterKey(page, 'WRONG');
  await page.getByText('That is not the key of this board').waitFor();
  expect([await faultsOf(page), await page.getByText('Writing…').isVisible()]).toEqual([[], false]);
  await enterKey(page, board.key);
  await told(page, 'Answered Gate "g": code.');

  await repo.ok('todo done c --summary Decided');
  await page.locator('#at_ship_todo_c').getByText('done', { exact: true }).waitFor();
  await page.getByText('Correct this answer').click();
  await press(button(page, 'error_code'));
  await page.getByText('Todo "c" (Obtain field-name decision) is finished, and is reopened.').waitFor();
  expect([await faultsOf(page), (await repo.states()).c]).toEqual([[], 'done']);
  await button(page, 'Correct it').click();
  await told(page, 'Corrected Gate');
  const focused = await page.evaluate(() => document.activeElement.textContent);
  expect([await button(page, 'error_code').isVisible(), focused]).toEqual([false, 'Correct this answer']);
  expect((await repo.ok('gate show g')).gate.answer).toMatchObject({ choice: 'error_code', note: 'It is shorter' });

  for (const [name, outcome] of Object.entries({ accept: 'Accepted proposal', Pause: 'Paused', Resume: 'Resumed' })) {
    await press(button(page, name));
    await told(page, outcome);
  }
  await page.getByLabel('Budget $').fill('.5');
  await page.keyboard.press('Enter');
  await page.getByText('nothing yet of $0.50').waitFor();
  const kept = await page.evaluate(() => [document.cookie, localStorage.length, sessionStorage.length, location.hash]);
  expect([kept, errors, requests.filter((url) => url.includes(board.key))]).toEqual([['', 0, 0, ''], [], []]);
});

test('neither a double click nor a resting pointer answers a question that was not read', async () => {
  const { repo, board, page, card, answered, errors } = await withQuestions();
  await button(card('q1'), 'approve').hover();
  await repo.ok('gate answer q1 approve --as-person');
  await card('q1').waitFor({ state: 'detached' });
  await page.waitForTimeout(1000);
  await page.mouse.down();
  await page.mouse.up();
  await card('q2').getByText('That click was not sent').waitFor();

  await press(button(card('q2'), 'approve'));
  await enterKey(page, board.key);
  await told(page, 'Answered Gate "q2"');
  await page.mouse.move(0, 0);
  await page.waitForTimeout(700);
  await button(card('q3'), 'approve').dblclick();
  await told(page, 'Answered Gate "q3"');
  // The second half of a slow double click, which comes after the page has changed.
  await button(card('q4'), 'approve').hover();
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });
  await card('q4').getByText('That click was not sent').waitFor();
  expect([await answered(), errors]).toEqual([['q1', 'q2', 'q3'], []]);
});

test('a question that is reworded is marked, and takes no answer until it is read', async () => {
  const { repo, board, page, card, answered } = await withQuestions();
  await card('q1').getByLabel('Note').fill('Fine by me');
  await press(button(card('q1'), 'approve'));
  await repo.ok('gate edit q1 --question "May the table be dropped?" --as-person');
  await card('q1').getByText('This has changed while the page was open').waitFor();
  await enterKey(page, board.key);
  await card('q1').getByText('Nothing was written. This has changed').waitFor();
  await press(button(card('q1'), 'approve'));
  await card('q1').getByText('What it said before').click();
  await card('q1').getByText('Question 1?').waitFor();
  expect([await answered(), await faultsOf(page)]).toEqual([[], []]);

  await button(page, 'I have read it').click();
  await button(card('q1'), 'approve').press('Enter');
  await told(page, 'Answered Gate "q1"');
  expect((await repo.ok('gate show q1')).gate.answer.note).toBe('Fine by me');
  await page.keyboard.press('Tab');
  expect(await page.evaluate(() => document.activeElement.closest('li').id)).toBe('at_ship_gate_q2');
});

test('no click, draft or place is lost, and on a phone no message covers the page', async () => {
  const { repo, board, page, card, answered, errors } = await withQuestions({ viewport: { width: 360, height: 700 } });
  await card('q1').getByLabel('Note').fill('Half a thought');
  await card('q2').getByLabel('Note').fill('Another');
  await link(page.locator('#todos'), 'Item 15').scrollIntoViewIfNeeded();
  const top = await page.evaluate(() => scrollY);
  await link(page.locator('#todos'), 'Item 15').click();
  await page.locator('#facts').waitFor();
  await page.goBack();
  expect([await card('q1').getByLabel('Note').inputValue(), await page.evaluate(() => scrollY)]).toEqual([
    'Half a thought',
    top,
  ]);

  await page.evaluate(() => scrollTo(0, 100));
  const gap = () =>
    page.evaluate(
      () =>
        document.querySelector('main').getBoundingClientRect().top -
        document.querySelector('header').getBoundingClientRect().bottom,
    );
  const before = await gap();
  await repo.ok('gate answer q2 approve --as-person');
  await told(page, 'Another');
  expect([await isInView(page.locator('.message')), Math.abs((await gap()) - before) < 2]).toEqual([true, true]);

  const held = [];
  await page.route('**/act', (route) => held.push(route), { times: 1 });
  await press(button(card('q1'), 'approve'));
  await enterKey(page, board.key);
  await press(button(page, 'Pause'));
  await page.locator('.head').getByText('Writing…').waitFor();
  await held[0].continue();
  await told(page, 'Paused Goal');
  expect([await answered(), errors]).toEqual([['q1', 'q2'], []]);
  expect(await page.locator('#list_asks > li').first().innerText()).toContain('Resume');
});

test('a refusal is told in the header if its form has been folded away', async () => {
  const { repo, board, page } = await withQuestions();
  await repo.ok('gate answer q1 approve --as-person');
  await page.getByText('Correct this answer').click();
  await page.route('**/act', async (route) => {
    await page.getByText('Correct this answer').click();
    await repo.ok('gate answer q1 reject --replace --as-person');
    await route.continue();
  });
  await press(button(page.locator('#decisions'), 'reject'));
  await enterKey(page, board.key);
  await told(page, 'this page was out of date');
});
