import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { chromium } from 'playwright-core';
import { afterAll, beforeAll, onTestFinished } from 'vitest';
import { program } from './installed.js';

const AXE = readFileSync(createRequire(import.meta.url).resolve('axe-core/axe.min.js'), 'utf8');

/** Starts Chromium for one test file, and gives a function that opens an address in it. */
export function useChromium() {
  let browser;
  beforeAll(async () => {
    browser = await chromium.launch({ executablePath: program('chromium'), args: ['--disable-background-networking'] });
  });
  afterAll(() => browser?.close());
  return async (url, options) => {
    const page = await browser.newPage(options);
    page.setDefaultTimeout(60_000);
    const [errors, requests] = [[], []];
    page.on('pageerror', (error) => errors.push(error.message));
    page.on('console', (message) => /Content Security Policy/.test(message.text()) && errors.push(message.text()));
    page.on('request', (request) => requests.push(request.url()));
    onTestFinished(() => page.close());
    await page.goto(url);
    return { page, errors, requests };
  };
}

/** What axe-core finds wrong with the page as it is, and whether it scrolls sideways. */
export async function faultsOf(page) {
  await page.evaluate(AXE);
  return page.evaluate(async () => {
    const { violations } = await window.axe.run();
    const { scrollWidth, clientWidth } = document.documentElement;
    return [
      ...violations.map(({ id, nodes }) => `${id}: ${nodes[0].html.slice(0, 200)} ${nodes[0].failureSummary}`),
      ...(scrollWidth > clientWidth ? [`it is ${scrollWidth} px wide`] : []),
    ];
  });
}

export const button = (within, name) => within.getByRole('button', { name, exact: true });
export const link = (within, name) => within.getByRole('link', { name, exact: true });

/** Clicks as a person does who has looked first. The page refuses a click on a button that has only just moved. */
export async function press(locator) {
  await locator.waitFor();
  await locator.page().mouse.move(0, 0);
  await locator.page().waitForTimeout(700);
  await locator.click();
}

export async function enterKey(page, key) {
  await page.getByLabel('Key', { exact: true }).fill(key);
  await page.keyboard.press('Enter');
}

export const told = (page, words) => page.locator('#messages').getByText(words).waitFor();

export const isInView = (locator) =>
  locator.evaluate((node) => {
    const { top, bottom, height } = node.getBoundingClientRect();
    return height > 0 && top >= 0 && bottom <= innerHeight;
  });
