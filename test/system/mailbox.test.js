import { execFileSync } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { sendRequest, serveRequests } from '../../src/system/mailbox.ts';
import { scratch } from './support.js';

test.skipIf(process.platform === 'win32')('a request is answered in any folder, also beside a pipe', async () => {
  const folder = join(scratch(), 'http.request-library');
  mkdirSync(folder);
  execFileSync('mkfifo', [join(folder, '0.request')]);
  const stop = serveRequests(folder, async (number) => number + 1);
  expect(await sendRequest(folder, 1).finally(stop)).toBe(2);
});
