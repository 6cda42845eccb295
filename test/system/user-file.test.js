import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readRegularFile, readUserFile } from '../../src/system/user-file.ts';
import { programUsing, run, scratch, start } from './support.js';

/** Like the command line, it handles SIGINT itself. */
const reader = () =>
  programUsing(
    'system/user-file',
    `process.on('SIGINT', () => undefined);
     const file = process.argv[2] ?? 0;
     console.log('reading');
     try { console.log(system.readUserFile(file), process.listenerCount('SIGINT')); } catch (error) { console.log(error.message); }`,
  );

test('a file is read up to exactly its limit, without its byte-order mark', () => {
  const path = join(scratch(), 'file');
  writeFileSync(path, '\ufeffabc');
  expect([readUserFile(path, 'it', 6), readRegularFile(path)]).toEqual(['abc', 'abc']);
  expect(() => readUserFile(path, 'it', 5)).toThrow('larger than the limit');
  expect(() => readUserFile(scratch())).toThrow('it is a folder');
});

test('endless input is refused at the limit, under a cap on memory and time', async () => {
  const read = `"${process.execPath}" "${await reader()}"`;
  const command = `ulimit -d 500000; yes | ${read}; ${read} /dev/zero; mkfifo fifo; yes > fifo & ${read} fifo`;
  const { log } = await run(command, { timeoutMs: 60_000 });
  expect(log.match(/larger than the limit of 8 MB/g)).toHaveLength(3);
});

test('input that comes slowly is read whole, and the signal handlers are put back', async () => {
  const { log } = await run(`(printf a; sleep 0.3; printf b) | "${process.execPath}" "${await reader()}"`);
  expect(log).toBe('reading\nab 1\n');
});

test.each([['standard input'], ['a pipe that nobody writes to']])('Ctrl-C stops a read from %s', async (source) => {
  const fifo = join(scratch(), 'fifo');
  execFileSync('mkfifo', [fifo]);
  const child = start(process.execPath, [await reader(), ...(source === 'standard input' ? [] : [fifo])]);
  await once(child.stdout, 'data');
  const pressing = setInterval(() => child.kill('SIGINT'), 50);
  const exit = await once(child, 'exit');
  clearInterval(pressing);
  expect(exit).toEqual([null, 'SIGINT']);
});

test('a pipe in place of a file that a program should leave is refused without waiting', () => {
  const fifo = join(scratch(), 'fifo');
  execFileSync('mkfifo', [fifo]);
  expect(() => readRegularFile(fifo)).toThrow('it is not a regular file');
});
