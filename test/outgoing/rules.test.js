import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { largeFileFailure, secretFailure } from '../../src/core/landing/guards.ts';
import { pathHider } from '../../src/core/machine-paths.ts';
import { secretsInFile } from '../../src/core/secret-values.ts';
import { secretSearch } from '../../src/engine/outgoing/secret-search.ts';
import { webUrlOf } from '../../src/git/address.ts';

const SECRET = 'zebra-quartz-8172';
const GENERATED = 'k3Jx9QmZ72bVt0LpWq';
const TOKEN = `ghp_${'aB3d'.repeat(9)}`;

describe('the secrets of a file', () => {
  test.each([
    ['.env', `PORT=3000\r\nSHOP_SECRET=${SECRET}\r\n`],
    ['.env', `EMPTY_TOKEN=\nexport db_password = "${SECRET}" # for tests`],
    ['.env', `API_KEY=${SECRET} # live`],
    ['.env', `DATABASE_URL=postgres://app:${SECRET}@db.example/app`],
    ['.npmrc', `//localhost:4873/:_authToken=${SECRET}\n`],
    ['settings.json', `{"port":1,"stripe":{"apiKey":"${SECRET}"}}`],
    ['secrets.yml', `mail:\n  password: '${SECRET}'\n`],
    ['local_settings.py', `SECRET_KEY = "${SECRET}"\ntoken = read_token(path)\n`],
    ['config/master.key', `${SECRET}\n`],
  ])('%s with %j has one', (path, text) => {
    expect(secretsInFile(path, text)).toEqual([SECRET]);
  });

  test('a value that looks generated is one under any name', () => {
    expect(secretsInFile('.env', `SHOP=${GENERATED}\nOTHER=${TOKEN}`)).toEqual([GENERATED, TOKEN]);
  });

  test.each([
    'NODE_ENV=development',
    'API_URL=https://api.example.com/v2/orders',
    'MODEL=Meta-Llama-3-70B-Instruct',
    'PROJECT=123e4567-e89b-12d3-a456-426614174000',
    'DB_PASSWORD=postgres',
    'API_KEY=$SHOP_API_KEY',
    'TOKEN_FILE=/run/secrets/token',
  ])('%s is none', (line) => {
    expect(secretsInFile('.env', line)).toEqual([]);
  });
});

describe('the search of what is pushed', () => {
  const search = secretSearch([SECRET, 'p@ss/"word"-1', 'postgres']);
  const found = async (...chunks) => (await search(chunks.map((chunk) => Buffer.from(chunk)))).map(({ text }) => text);

  test('finds a secret among any bytes, in any spelling, however they are cut', async () => {
    const spellings = [
      (before, after) => Buffer.concat([before, Buffer.from(SECRET), after]),
      (before, after) => Buffer.concat([before, Buffer.from(SECRET, 'utf16le'), after]),
      (before, after) => Buffer.from(Buffer.concat([before, Buffer.from(SECRET), after]).toString('base64')),
    ];
    const bytes = fc.uint8Array({ maxLength: 40 });
    const holds = async (before, after, spell, cut) => {
      const all = spell(before, after);
      expect(await found(all.subarray(0, cut), all.subarray(cut))).toEqual([SECRET]);
    };
    await fc.assert(fc.asyncProperty(bytes, bytes, fc.constantFrom(...spellings), fc.nat(80), holds), { seed: 19 });
  });

  test('finds one that is escaped, or lies across two pieces of a large file, and no ordinary word', async () => {
    for (const escaped of [JSON.stringify, encodeURIComponent])
      expect(await found(escaped('p@ss/"word"-1'))).toEqual(['p@ss/"word"-1']);
    expect(await found(`${'. '.repeat(2 ** 19 - 3)}${SECRET} postgres`)).toEqual([SECRET]);
  });

  test('finds a token in a binary file and in UTF-16, and no password in random bytes', async () => {
    expect(await found(`SQLite\0\0${TOKEN}\0`)).toEqual([TOKEN]);
    expect(await found(Buffer.from(`\ufeffKEY=${TOKEN}`, 'utf16le'))).toEqual([TOKEN]);
    expect(await found('\0://\x01\x02:\x03\x04\x05\x06\x07\x08@')).toEqual([]);
  });

  test('a fixture may look like a credential, but may hold no known secret', () => {
    const path = 'test/key.txt';
    expect(secretFailure([{ path, kind: 'a GitHub token' }]).message).toMatch(/^test\/key.txt gains .* GitHub token/);
    expect(secretFailure([{ path, kind: 'a GitHub token' }], ['test/**'])).toBeUndefined();
    expect(secretFailure([{ path }], ['test/**']).code).toBe('credential_refused');
  });

  test.each([
    [5 * 2 ** 20, 0, false],
    [5 * 2 ** 20 + 1, 0, true],
    [200 * 2 ** 20, 10, true],
    [7 * 2 ** 20, 6 * 2 ** 20, false],
  ])('a file of %i bytes that had %i goes back: %s', (size, oldSize, goesBack) => {
    expect(!!largeFileFailure([{ path: 'data', size, oldSize }])).toBe(goesBack);
  });
});

test.each([
  ['at f (file:///home/ann/my app/src/a.js:3:1)', 'at f (src/a.js:3:1)'],
  ['cd /home/ann/my app.', 'cd ..'],
  ['/home/ann/.cache/goals/ship/job-2/test/a.js failed', 'test/a.js failed'],
  ['log: /home/ann/.cache/goals/ship/job-2.logs/a.log', 'log: ~/.cache/goals/ship/job-2.logs/a.log'],
  ['\x1b[31m/home/ann/.nvm/node', '\x1b[31m~/.nvm/node'],
  ['"C:\\\\Users\\\\ann\\\\a.txt"', '"~\\\\a.txt"'],
  ['/home/anna/a and /mnt/home/ann/a', '/home/anna/a and /mnt/home/ann/a'],
  ['GET /app/users', 'GET /app/users'],
])('the path in %j is stored as %j', (text, stored) => {
  const trees = ['/home/ann/my app', '/home/ann/.cache/goals/*/*', '/app'];
  const named = ['/home/ann/', 'C:\\Users\\ann'].map((home) => [home, '~']);
  expect(pathHider({ trees, named })(text)).toBe(stored);
});

test.each([
  ['https://ann:password@example.com/team/app.git', 'https://example.com/team/app.git'],
  ['git@example.com:team/app.git', 'https://example.com/team/app.git'],
  ['ssh://git@example.com:2222/team/app', 'https://example.com/team/app'],
  ['work-alias:team/app', undefined],
  ['../app.git', undefined],
])('a stranger would fetch %s from %s', (url, expected) => {
  expect(webUrlOf({ config: new Map(), settings: [] }, url)).toBe(expected);
});
