// The board in a real Chromium: the one that CHROMIUM names, or `chromium` on the PATH.
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { crowd, MARKUP, story } from '../people/story.js';

const executablePath =
  process.env.CHROMIUM ??
  process.env.PATH.split(delimiter)
    .map((dir) => join(dir, 'chromium'))
    .find(existsSync);

describe.skipIf(!executablePath)('the board in Chromium (skipped where there is none)', () => {
  let browser;
  beforeAll(async () => {
    browser = await chromium.launch({ executablePath, args: ['--disable-background-networking'] });
  });
  afterAll(() => browser.close());

  async function visit(url, options) {
    const page = await browser.newPage(options);
    const [errors, requests] = [[], []];
    page.on('pageerror', (error) => errors.push(error.message));
    page.on('console', (message) => message.type() === 'error' && errors.push(message.text()));
    page.on('request', (request) => requests.push(request.url()));
    onTestFinished(() => page.close());
    await page.goto(url);
    return { page, errors, requests };
  }
  const fileOf = async (repo) => pathToFileURL((await repo.ok('board --out ../board.html')).file).href;
  const focused = (page) => page.evaluate(() => document.activeElement.closest('[id]').id);

  test('markup stays text, even with the content policy switched off', async () => {
    const { repo } = await story();
    await repo.ok('todo add --id x --depends-on c', [MARKUP], '--label', [MARKUP], '--body', [MARKUP]);
    await repo.ok('gate open --blocks x', [MARKUP]);
    const { page, errors, requests } = await visit(await fileOf(repo), { bypassCSP: true });
    expect(await page.locator('#at_ship_x summary').textContent()).toContain(MARKUP);
    expect(await page.locator('.wait h3').last().textContent()).toBe(MARKUP);
    expect([await page.locator('img').count(), await page.title(), errors, requests.length]).toEqual([
      0,
      '(2) loopx board',
      [],
      1,
    ]);
  });

  test('it follows state live, keeps what the reader was doing, and says when its server is gone', async () => {
    const { repo } = await story();
    const server = repo.spawn('board --json');
    onTestFinished(() => server.kill());
    const { page, errors } = await visit(JSON.parse(await once(server.stdout, 'data')).url);
    await page.locator('#at_ship_c summary').click();
    await page.keyboard.press('/');
    await page.keyboard.type('field');
    await repo.ok('gate answer g code --as-person');
    await page.getByText('Nothing waits for a person').waitFor();
    await page.keyboard.type('-name');
    expect(await page.locator('input').inputValue()).toBe('field-name');
    expect(await page.locator('details:visible').evaluateAll((rows) => rows.map(({ id, open }) => [id, open]))).toEqual(
      [['at_ship_c', true]],
    );
    expect(errors).toEqual([]);
    server.kill();
    await page.getByText('loopx board has stopped').waitFor();
  });

  test('1,000 open Todos can be searched and reached by keyboard, on a phone', async () => {
    const { repo } = await crowd(1000);
    const { page, errors } = await visit(await fileOf(repo), { viewport: { width: 360, height: 740 } });
    const visible = () => page.locator('details:not([hidden])').count();
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(360);
    expect([await visible(), await page.locator('.graph a').count()]).toEqual([25, 40]);

    // The second link of the first question leads to a Todo that the shortened list hides.
    for (const key of ['Tab', 'Tab', 'Enter']) await page.keyboard.press(key);
    await expect.poll(() => focused(page)).toBe('at_big_t1');
    await page.keyboard.press('/');
    await page.keyboard.type('number 987');
    for (const key of ['Tab', 'Enter']) await page.keyboard.press(key);
    expect(await page.locator('#at_big_t987').innerText()).toContain('It waits for t986');
    await page.locator('input').fill('');
    await page.locator('button').press('Enter');
    expect([await visible(), errors]).toEqual([1000, []]);
  });

  test.each(['light', 'dark'])('all text is readable in %s', async (colorScheme) => {
    const { page } = await visit(await fileOf((await story()).repo), { colorScheme });
    const { background, contrast } = await page.evaluate(() => {
      const light = (colour) =>
        colour
          .match(/\d+/g)
          .slice(0, 3)
          .reduce(
            (sum, value, index) => sum + [0.2126, 0.7152, 0.0722][index] * ((value / 255 + 0.055) / 1.055) ** 2.4,
            0,
          );
      const behind = (node) => {
        const colour = getComputedStyle(node).backgroundColor;
        return colour.endsWith(', 0)') ? behind(node.parentElement) : light(colour);
      };
      const ratios = [...document.querySelectorAll('main :not(svg, svg *, meter)')].map((node) => {
        const pair = [light(getComputedStyle(node).color) + 0.05, behind(node) + 0.05];
        return Math.max(...pair) / Math.min(...pair);
      });
      return { background: behind(document.body), contrast: Math.min(...ratios) };
    });
    expect(background > 0.5).toBe(colorScheme === 'light');
    expect(contrast).toBeGreaterThanOrEqual(4.5);
  });
});
