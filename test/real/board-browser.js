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
