import { spawnSync } from 'node:child_process';
import { brotliCompressSync, deflateSync, gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { screenWork } from '../../src/engine/outgoing/screen-work.ts';
import { MOST_UNPACKED, unpack } from '../../src/engine/outgoing/unpack.ts';
import { Launcher } from '../../src/exec/launcher.ts';
import { changesBetween } from '../../src/git/diff.ts';
import { world } from '../support/world.js';

const SECRET = 'zebra-quartz-8172';
const TEXT = `${'# Settings\n'.repeat(50)}SHOP=${SECRET}\n`;
const launcher = new Launcher({ env: { PATH: process.env.PATH, SHOP_SECRET: SECRET } });

async function unpacked(bytes) {
  const parts = [];
  for await (const part of unpack(bytes, 'file', launcher)) parts.push(part);
  return parts;
}

test('work goes back for a secret inside a compressed file, and the message names its variable', async () => {
  const repo = world().repo();
  repo.commit({ 'a.txt': 'Harmless\n'.repeat(50), 'settings.txt': TEXT });
  repo.git('archive -o all.zip HEAD');
  repo.git('archive -o harmless.zip HEAD a.txt');
  repo.commit({
    'dump.gz': gzipSync(TEXT),
    'cut.gz': gzipSync(TEXT).subarray(0, -6),
    'twice.bin': Buffer.concat([Buffer.from('A header'), gzipSync(gzipSync(TEXT)), Buffer.from('and more')]),
    'app.js.br': brotliCompressSync(TEXT),
    'report.pdf': Buffer.concat([Buffer.from('%PDF-1.4\nstream\r\n'), deflateSync(TEXT), Buffer.from('\nendstream')]),
    'damaged.gz': Buffer.from('\x1f\x8b\x08 is no gzip, PK\x03\x04', 'latin1'),
  });
  const { repo: user } = await repo.session();
  const refused = {};
  for (const change of await changesBetween(user.git, 'HEAD^', 'HEAD'))
    refused[change.path] = (await screenWork([change], { git: user.git, user, launcher }))?.message;
  const holding = ['all.zip', 'app.js.br', 'cut.gz', 'dump.gz', 'report.pdf', 'twice.bin'];
  expect(Object.keys(refused).filter((path) => refused[path])).toEqual(holding);
  expect(refused['all.zip']).toContain('all.zip gains text that seems to hold the value of the variable SHOP_SECRET,');
});

test.for(['gzip', 'xz', 'bzip2', 'zstd'])('a file of %s is unpacked', async (program, { skip }) => {
  const { dir } = world().home.write({ 'settings.txt': TEXT });
  const { stdout, status } = spawnSync(program, ['-c', 'settings.txt'], { cwd: dir });
  skip(status !== 0, `${program} is not installed`);
  expect((await unpacked(stdout)).join()).toBe(TEXT);
});

test('a file that unpacks to a gigabyte is read only up to the limit', async () => {
  const parts = await unpacked(Buffer.concat(Array(1000).fill(gzipSync(Buffer.alloc(2 ** 20)))));
  expect(parts.reduce((sum, { length }) => sum + length, 0)).toBe(MOST_UNPACKED);
});
