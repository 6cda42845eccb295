import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { PRESETS } from '../../src/agents/catalog.ts';
import { confinementOf } from '../../src/agents/turn/confinement.ts';
import { parseConfig } from '../../src/app/config/parse.ts';
import { sandboxChoice } from '../../src/app/session/sandbox.ts';
import { servicesNamedIn } from '../../src/core/sandbox.ts';
import { macos } from '../../src/exec/sandbox/macos.ts';
import { toolchainsOf } from '../../src/exec/sandbox/toolchains.ts';
import { viewOf } from '../../src/exec/sandbox/view.ts';
import { readRegularFile } from '../../src/system/user-file.ts';
import { world } from '../support/world.js';
import { scratch } from '../system/support.js';
import { user } from './support.js';

const onUnix = test.skipIf(process.platform === 'win32');

test('the flag outranks the environment, and that the clone; a repository cannot turn it off', () => {
  const mode = (flag, LOOPX_SANDBOX, remembered) =>
    sandboxChoice(
      { options: { env: { LOOPX_SANDBOX } }, repo: { config: new Map([['loopx.sandbox', remembered]]) } },
      flag,
    ).mode;
  expect([mode(), mode('on', 'off'), mode('', ' Agent', 'off'), mode('', '', 'off')]).toEqual([
    'on',
    'on',
    'agent',
    'off',
  ]);
  expect(() => mode('', '0')).toThrow('LOOPX_SANDBOX is "0", and must be on, agent or off.');
  for (const text of ['sandbox: off', 'sandbox: false', 'sandbox: { mode: off }'])
    expect(() => parseConfig(text)).toThrow(/sandbox/);
});

test('a host or port that makes no sense is refused', () => {
  const hosts = (...names) => parseConfig(JSON.stringify({ sandbox: { hosts: names } }));
  expect(hosts('API.example.com', '*.example.com', 'nexus:8081', '192.0.2.7').config.sandbox.hosts).toHaveLength(4);
  for (const name of ['*', '*.com', 'https://example.com', 'example.com/path', 'a b', 'example.com:70000', '5432'])
    expect(() => hosts(name), name).toThrow('is no host');
  expect(() => hosts('localhost:5432')).toThrow('under ports');
  expect(() => parseConfig('sandbox: { ports: [80] }')).toThrow('1024');
});

onUnix('no path in the config opens the home folder, the checkout, git or the files of loopx', async () => {
  const { sandbox } = await user({ home: { 'data/a': '', 'checkout/fixtures/a': '', '.config/git-loopx/topic': '' } });
  expect(sandbox.pathProblem({ read: ['~/data', 'fixtures', '~/.config'], write: ['~/data'] })).toBeUndefined();
  for (const read of ['/', '~', '..', '.', '.git', '~/.cache/git-loopx', '~/.config/git-loopx/topic', '~/data/*'])
    expect(sandbox.pathProblem({ read: [read] }), read).toContain(`"${read}" under read`);
  for (const write of ['~/.cache', '~/.config', '.git/hooks'])
    expect(sandbox.pathProblem({ write: [write] })).toContain('would open');
  expect(sandbox.pathProblem({ sockets: ['~/data/a'] })).toContain('is no socket');
});

test('the services that a failure names are found', () => {
  const output = `Error: connect ECONNREFUSED ::1:6379
    connection to server at "localhost" (127.0.0.1), port 5432 failed: Connection refused
    connection to server on socket "/var/run/postgresql/.s.PGSQL.5432" failed at test.js:1200 and localhost:80`;
  expect(servicesNamedIn(output)).toEqual(['6379', '5432', '/var/run/postgresql/.s.PGSQL.5432']);
});

onUnix('a toolchain is shown whole, and a folder with a login only its programs', () => {
  const files = [
    'node/bin/node',
    'node/lib/a',
    '.fly/bin/fly',
    '.fly/config.yml',
    '.local/lib/a',
    '.local/share/keyrings/a',
  ];
  const { dir } = world().home.write(
    Object.fromEntries([...files, 'store/1/node_modules/a/cli.js', 'app/.venv/bin/python'].map((name) => [name, ''])),
  );
  mkdirSync(join(dir, '.local/bin'));
  symlinkSync('../../store/1/node_modules/a/cli.js', join(dir, '.local/bin/a'));
  const PATH = ['node/bin', '.fly/bin', '.local/bin', 'app/.venv/bin', ''].map((name) => join(dir, name)).join(':');
  const { mounts } = viewOf(toolchainsOf({ HOME: dir, PATH }, [join(dir, 'app')], [dir]));
  const shown = mounts.flatMap(({ path }) => (path.startsWith(dir) ? path.slice(dir.length + 1) : []));
  expect(shown.sort()).toEqual(['.fly/bin', '.local/bin', '.local/lib', 'node', 'store/1/node_modules']);
});

onUnix('a command that starts a known host gets its login, and Codex is left to its own sandbox', () => {
  const { dir } = world().home.write({ 'agent.sh': 'cd "$1" && claude -p < packet', 'notes.md': 'Read CLAUDE.md' });
  const of = (spec) => {
    const { hosts, isModelKnown, hasOwnSandbox } = confinementOf(spec, { HOME: dir });
    return [hosts.map(({ name }) => name).join(), isModelKnown, hasOwnSandbox];
  };
  expect(of({ run: 'sh ~/agent.sh' })).toEqual(['claude', false, false]);
  expect(of({ argv: ['other', join(dir, 'notes.md')] })).toEqual(['', false, false]);
  expect(of({ acp: 'npx @agentclientprotocol/codex-acp@2' })).toEqual(['codex', true, false]);
  expect(of({ run: 'codex exec --sandbox workspace-write -' })).toEqual(['codex', false, true]);
  expect(of({ run: 'codex exec -s danger-full-access -' })).toEqual(['codex', false, false]);
  expect(of({ run: './codex.sh exec -' })).toEqual(['codex', false, false]);
  expect(of({ run: 'codex exec - && ./deploy' })).toEqual(['codex', false, false]);
});

test('no preset allows every command outside the sandbox that did not before', () => {
  const allowsAll = (isConfined) =>
    PRESETS.filter(({ command }) =>
      /bypassPermissions|danger-full-access|--allow-all/.test(
        command({ checks: [], allow: [], writableFolders: [], isConfined }).argv.join(' '),
      ),
    ).map(({ name }) => name);
  expect([allowsAll(true).sort(), allowsAll(false)]).toEqual([['claude', 'codex', 'copilot'], []]);
});

onUnix('a file that an agent leaves is not read through a link', () => {
  const { dir } = world().home.write({ key: 'decoy' });
  symlinkSync('key', join(dir, 'summary.md'));
  expect(() => readRegularFile(join(dir, 'summary.md'))).toThrow('it is a link');
});

// This reads the rules that Seatbelt would be given. It does not show that macOS follows them.
onUnix(
  'the rules for macOS hide the home folder, let Chromium start, and open no socket with the network',
  async () => {
    const mounts = [
      { path: '/Users/me/job', access: 'write' },
      { path: '/Users/me/job/hooks', access: 'read' },
    ];
    const { under } = await macos(['/Users/me']).confine({ folder: scratch(), mounts, links: [], sockets: [] });
    const rules = under.join(' ');
    expect(rules).toMatch(/\(deny file-read\*[^;]*?\(subpath "\/Users\/me"\)/);
    expect(rules).toMatch(/\(deny file-write\*\s+\(subpath "\/Users\/me\/job\/hooks"\)/);
    for (const rule of ['allow mach-register', 'com.apple.trustd.agent', '(remote ip "*:*")'])
      expect(rules).toContain(rule);
    expect(rules).toContain('exec /usr/bin/env ');
    expect(rules).not.toContain('(allow network*)');
  },
);
