import { symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { hasLineStarting } from '../../src/system/file-search.ts';
import { scratch } from './support.js';

const MARKER = '<<<<<<< ';
const PIECE = 2 ** 16;

test('the start of a line is found wherever the pieces of a file meet', async () => {
  const path = join(scratch(), 'file');
  const found = (text) => {
    writeFileSync(path, text);
    return hasLineStarting(path, MARKER);
  };
  expect(await found(`${MARKER}HEAD`)).toBe(true);
  for (let before = PIECE - 10; before <= PIECE; before++) {
    expect(await found(`${'a'.repeat(before)}\n${MARKER}HEAD`)).toBe(true);
    expect(await found(`${'a'.repeat(before)}${MARKER}HEAD`)).toBe(false);
  }
});

test('a folder, a link and a missing file have no lines', async () => {
  const folder = scratch();
  writeFileSync(join(folder, 'file'), MARKER);
  symlinkSync('file', join(folder, 'link'));
  for (const name of ['.', 'link', 'missing']) expect(await hasLineStarting(join(folder, name), MARKER)).toBe(false);
});
