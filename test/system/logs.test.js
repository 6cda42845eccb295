import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { credentialIn, isSecretName, redacted, secretValuesIn } from '../../src/core/secrets.ts';
import { openCappedLog } from '../../src/exec/output/capped-log.ts';
import { masker, maskerFor } from '../../src/exec/output/mask.ts';
import { endsOf, MAX_LOG_BYTES } from '../../src/system/log-file.ts';
import { run, scratch, written } from './support.js';

// Put together here, so that secret scanners accept this file.
const armour = (word) => `-----${word} RSA PRIVATE KEY-----`;
const KEY = [armour('BEGIN'), 'Proc-Type: 4,ENCRYPTED', '', 'MIIE'.repeat(16), 'q+/='.repeat(16), armour('END')].join(
  '\n',
);
const APP_TOKEN = `ghs_15368_eyJ${'a-'.repeat(20)}.eyJ${'b_'.repeat(180)}.${'c'.repeat(86)}`;
const API_KEY = `sk-ant-${'d'.repeat(40)}`;

describe('what counts as a secret', () => {
  test("a GitHub App's token is recognised and masked whole", () => {
    expect([credentialIn(APP_TOKEN), redacted(`Use ${APP_TOKEN}.`)]).toEqual(['a GitHub token', 'Use [redacted].']);
  });

  test('a key is found inside JSON and after a colour code, and not inside a word', () => {
    expect(redacted(JSON.stringify([KEY, `a\n${API_KEY}`]))).toBe('["[redacted]","a\\n[redacted]"]');
    expect(redacted(`\x1b[31m${API_KEY}`)).toBe('\x1b[31m[redacted]');
    expect(credentialIn(`ta${API_KEY}`)).toBeUndefined();
  });

  test('names of variables', () => {
    const secret = `GH_TOKEN ANTHROPIC_API_KEY AWS_SECRET_ACCESS_KEY PGPASSWORD MYSQL_PWD npm_config__authToken
      SLACK_WEBHOOK_URL DB_PASS SECRET_KEY_BASE INPUT_GITHUB-TOKEN`.split(/\s+/);
    const plain = `PATH PWD OLDPWD SSH_AUTH_SOCK GIT_AUTHOR_NAME GIT_ASKPASS GIT_CONFIG_KEY_0 MAX_THINKING_TOKENS
      TOKENIZERS_PARALLELISM KEYBOARD XAUTHORITY DB_PASSWORD_FILE`.split(/\s+/);
    expect([...secret, ...plain].filter(isSecretName)).toEqual(secret);
    expect(
      secretValuesIn({ A_TOKEN: 'long enough', USE_AUTH: 'true', B_KEY: undefined, HOME: '/home/somebody' }),
    ).toEqual(['long enough']);
  });
});

describe('masking a stream', () => {
  function masked(text, size, secrets) {
    const parts = [];
    const stream = masker(secrets, (part) => parts.push(part));
    const bytes = Buffer.from(text);
    for (let at = 0; at < bytes.length; at += size) stream.write(bytes.subarray(at, at + size));
    stream.end();
    return Buffer.concat(parts).toString();
  }

  test('gives the same text however it is cut, also in a line without end', () => {
    const pieces = fc.constantFrom(
      ...[KEY, APP_TOKEN, API_KEY, 'pässword "1"', 'pässword \\"1\\"'].map((secret) => [secret, '[redacted]']),
      ['https://me:hunter22@host', 'https://[redacted]@host'],
      ...['\n', 'é', '. '.repeat(8000)].map((plain) => [plain, plain]),
    );
    fc.assert(
      fc.property(
        fc.array(pieces, { maxLength: 30, size: 'max' }),
        fc.integer({ min: 30, max: 3000 }),
        (list, size) => {
          const side = (index) => list.map((pair) => pair[index]).join(' ');
          expect(masked(side(0), size, ['pässword "1"'])).toBe(side(1));
        },
      ),
      { seed: 1, numRuns: 40 },
    );
  });

  test('finds secrets at every place where a long line is cut', () => {
    const line = (secret) => `at x://${secret}@h `.repeat(3000);
    for (let size = 40_000; size < 40_025; size++)
      expect(masked(line('me:hunter22'), size, [])).toBe(line('[redacted]'));
  });

  test('masks a key that arrives byte by byte or lacks its end, and each line of a value', () => {
    expect(masked(`a\n${KEY}\nb`, 1, [])).toBe('a\n[redacted]\nb');
    expect(masked(`${armour('BEGIN')}\nMIIE\nMIIE\n`, 1, [])).toBe('[redacted]');
    expect(masked('first line\r\nsecond line\r\n', 1, ['first line\nsecond line'])).toBe(
      '[redacted]\r\n[redacted]\r\n',
    );
  });
});

test('whole texts are masked like a log, each by itself', () => {
  const mask = maskerFor({ MY_TOKEN: 'correct-horse' }, ['battery-staple']);
  expect(['é correct-horse', '', `battery-staple ${API_KEY}`].map(mask)).toEqual([
    'é [redacted]',
    '',
    '[redacted] [redacted]',
  ]);
});

describe('a log', () => {
  test('is private and masked, also if it was there before', async () => {
    const cwd = scratch();
    writeFileSync(join(cwd, 'log'), 'before\n', { mode: 0o644 });
    const launch = { cwd, env: { MY_TOKEN: 'correct-horse' }, secrets: ['battery-staple'] };
    expect((await run('echo $MY_TOKEN battery-staple', launch)).log).toBe('before\n[redacted] [redacted]\n');
    expect(statSync(join(cwd, 'log')).mode & 0o777).toBe(0o600);
  });

  test('can be read while the command runs', async () => {
    const cwd = scratch();
    const controller = new AbortController();
    const running = run('echo working; sleep 100', { cwd, signal: controller.signal });
    expect(await written(join(cwd, 'log'))).toBe('working\n');
    controller.abort();
    expect((await running).stopped).toBe('abort');
  });

  test('keeps the start and the end of a flood', async () => {
    const { log } = await run('echo first; head -c 12000000 /dev/zero; echo last');
    expect(log.length).toBeLessThanOrEqual(MAX_LOG_BYTES);
    expect(log.replaceAll(/\0+/g, '')).toMatch(/^first\n\n\[loopx left out \d+ bytes here\]\nlast\n$/);
  });

  test('stays within its cap over several commands, and counts every byte that it left out', () => {
    const [path, cap] = [join(scratch(), 'log'), 20_000];
    let all = '';
    for (let command = 0; command < 20; command++) {
      const log = openCappedLog(path, cap);
      const text = Array.from({ length: 100 * command }, (_, line) => `command ${command} line ${line}\n`).join('');
      log.write(Buffer.from(text));
      log.end();
      all += text;
      expect(statSync(path).size).toBeLessThanOrEqual(cap);
    }
    const [head, count, tail] = readFileSync(path, 'utf8').split(/\n\[loopx left out (\d+) bytes here\]\n/);
    expect([all.startsWith(`${head}\n`), all.endsWith(`\n${tail}`)]).toEqual([true, true]);
    expect(head.length + Number(count) + tail.length).toBe(all.length);
  });
});

test('an error that is followed by a long help text is still shown', () => {
  const log = join(scratch(), 'setup.log');
  const help = Array.from({ length: 100 }, (_, index) => `option ${index}`);
  writeFileSync(log, `There is no lock file\n${help.join('\n')}\n`);
  expect(endsOf(log).split('\n')).toEqual(['There is no lock file', ...help.slice(0, 9), '…', ...help.slice(-20)]);
  writeFileSync(log, 'One\nTwo\n');
  expect(endsOf(log)).toBe('One\nTwo');
});
