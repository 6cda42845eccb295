import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import fc from 'fast-check';
import { parse as parseJsonc } from 'jsonc-parser';
import { parse as parseToml } from 'smol-toml';
import { describe, expect, onTestFinished, test } from 'vitest';
import { HOSTS, hostOf } from '../../src/agents/catalog.ts';
import { applyPlan, diskAt } from '../../src/agents/chat/install/disk.ts';
import { planHosts } from '../../src/agents/chat/install/plan.ts';

function project(files = {}, user = false) {
  const root = mkdtempSync(join(tmpdir(), 'loopx-install-'));
  onTestFinished(() => rmSync(root, { recursive: true }));
  const write = (path, text) => {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text);
  };
  for (const [path, text] of Object.entries(files)) write(path, text);
  const read = (path) => readFileSync(join(root, path), 'utf8');
  const run = (id, extras) => {
    const plan = planHosts(diskAt(root, user), [hostOf(id)], extras);
    applyPlan(root, plan);
    return plan;
  };
  const entry = (path) => [path.replaceAll('\\', '/'), statSync(join(root, path)).isFile() ? read(path) : 'folder'];
  return {
    read,
    write,
    install: (id, extras = ['loop', 'hooks']) => run(id, extras),
    uninstall: (id) => run(id),
    all: () => Object.fromEntries(readdirSync(root, { recursive: true }).map(entry)),
  };
}

describe.each(HOSTS.map(({ id }) => id))('%s', (id) => {
  test.each([false, true])('installs once, names each file, and uninstalls to nothing (user: %s)', (user) => {
    const p = project({}, user);
    const named = p.install(id).changes.map(({ path }) => path);
    const installed = p.all();
    expect(
      Object.keys(installed)
        .filter((path) => installed[path] !== 'folder')
        .sort(),
    ).toEqual(named.sort());
    expect(p.install(id).changes.filter(({ action }) => action !== 'unchanged')).toEqual([]);
    p.uninstall(id);
    expect(p.all()).toEqual({});
  });

  test('installs no loop and no hook unless asked', () => {
    const p = project();
    p.install(id, []);
    expect(Object.keys(p.all()).join()).not.toMatch(/loop\.md|plugins|extensions|hooks|claude\/settings|\.mjs/);
  });
});

const JSON_FILES = [
  '',
  '{}',
  '{\n}\n',
  '{ /* nothing yet */ }',
  '{ // nothing yet\n}',
  '{"mcpServers":{"db":{"command":"db"}},"hooks":{"SessionStart":[{"hooks":[]}]}}',
  '{ "mcpServers": {}, "hooks": { "SessionStart": [] } }\n',
  '\uFEFF{\r\n\t// ours\r\n\t"mcpServers": {\r\n\t\t"db": { "url": "http://db" }, // keep\r\n\t},\r\n}\r\n',
  '{\n    "hooks": {\n        "Stop": []\n    },\n    "é": 1e3\n}',
];
const TOML_FILES = ['', 'model = "m"', '# mine\n[mcp_servers.db]\ncommand = "db" # keep\n', '\uFEFFa = 1\r\n\r\n'];

test.each(JSON_FILES)('a shared JSON file keeps what it has, and comes back byte for byte: %j', (text) => {
  const p = project({ '.mcp.json': text, '.claude/settings.json': text });
  const before = p.all();
  const parse = (source) => {
    const errors = [];
    const value = parseJsonc(source.replace('\uFEFF', '') || '{}', errors, { allowTrailingComma: true });
    expect(errors).toEqual([]);
    return value;
  };
  p.install('claude-code');
  const { loopx, ...others } = parse(p.read('.mcp.json')).mcpServers;
  expect(loopx).toEqual({ command: 'git', args: ['loopx', 'mcp'] });
  expect(others).toEqual(parse(text).mcpServers ?? {});
  expect(parse(p.read('.claude/settings.json')).hooks.SessionStart[0].matcher).toBe('compact|clear');
  p.uninstall('claude-code');
  expect(p.all()).toEqual(before);
});

test.each(TOML_FILES)('a shared TOML file keeps what it has, and comes back byte for byte: %j', (text) => {
  const p = project({ '.codex/config.toml': text });
  p.install('codex-app');
  expect(p.read('.codex/config.toml').startsWith(text)).toBe(true);
  expect(parseToml(p.read('.codex/config.toml').replace('\uFEFF', '')).mcp_servers.loopx.command).toBe('git');
  p.uninstall('codex-app');
  expect(p.read('.codex/config.toml')).toBe(text);
});

test('any order of installs and uninstalls leaves each host whole, and the project as it was', () => {
  const step = fc.tuple(fc.constantFrom(...HOSTS), fc.option(fc.subarray(['loop', 'hooks']), { freq: 3 }));
  const files = fc.tuple(fc.constantFrom(...JSON_FILES), fc.constantFrom(...TOML_FILES));
  const property = fc.property(fc.array(step), files, (steps, [json, toml]) => {
    const p = project({ '.mcp.json': json, '.codex/config.toml': toml });
    const before = p.all();
    const installed = new Set();
    for (const [{ id }, extras] of steps) {
      p[extras ? 'install' : 'uninstall'](id, extras);
      installed[extras ? 'add' : 'delete'](id);
    }
    for (const id of installed) {
      expect(p.install(id, []).changes.filter(({ action }) => action !== 'unchanged')).toEqual([]);
      p.uninstall(id);
    }
    expect(p.all()).toEqual(before);
  });
  fc.assert(property, { seed: 5, numRuns: 40 });
});

test('what the user adds or reformats after the install survives the uninstall', () => {
  const p = project();
  p.install('claude-code');
  p.install('codex-app');
  const { loopx } = JSON.parse(p.read('.mcp.json')).mcpServers;
  p.write('.mcp.json', JSON.stringify({ mcpServers: { db: { command: 'db' }, loopx } }, null, 4));
  p.write('.codex/config.toml', `${p.read('.codex/config.toml')}[tui]\nbell = true\n`.replaceAll('\n', '\r\n'));
  p.uninstall('claude-code');
  p.uninstall('codex-app');
  expect(JSON.parse(p.read('.mcp.json'))).toEqual({ mcpServers: { db: { command: 'db' } } });
  expect(p.read('.codex/config.toml')).toBe('[tui]\r\nbell = true\r\n');
});

test("an edited skill, and the user's own loopx server, are kept and named", () => {
  const own = '{ "mcpServers": { "loopx": { "command": "npx" } } }';
  const p = project({ '.mcp.json': own });
  expect(p.install('claude-code').kept).toEqual([expect.stringContaining('.mcp.json')]);
  p.write('.claude/skills/loopx/SKILL.md', 'mine');
  p.install('claude-code');
  expect(p.uninstall('claude-code').kept).toEqual([expect.stringContaining('SKILL.md')]);
  expect([p.read('.mcp.json'), p.read('.claude/skills/loopx/SKILL.md')]).toEqual([own, 'mine']);
});

test.each([
  ['claude-code', '.mcp.json', '{\n"a": }', /Claude Code's \.mcp\.json.*line 2/],
  ['claude-code', '.mcp.json', '[]', /does not hold a JSON object/],
  ['claude-code', '.mcp.json', '{"mcpServers": 3}', /"mcpServers" should be an object/],
  ['claude-code', '.mcp.json', Buffer.from('\uFEFF{}', 'utf16le'), /\.mcp\.json.*utf-8/],
  ['claude-code', '.claude/settings.json', '{"hooks":{"SessionStart":{}}}', /should be an array/],
  ['claude-code', '.claude/loop.md', 'my loop', /Claude Code needs \.claude\/loop\.md/],
  ['claude-code', '.claude', 'a file', /cannot be written/],
  ['codex-cli-tui', '.codex/config.toml', 'a = 1\nb = ', /Codex CLI's \.codex\/config\.toml.*line 2/],
  ['codex-cli-tui', '.codex/config.toml', 'mcp_servers = { db = { command = "db" } }', /cannot be edited/],
  ['pi', '.loopx/hosts.json', '<<<<<<< HEAD', /hosts\.json cannot be read/],
])('%s refuses a bad %s, and changes nothing', (id, path, text, message) => {
  const p = project({ [path]: text });
  const before = p.all();
  expect(() => p.install(id)).toThrow(message);
  expect(p.all()).toEqual(before);
});
