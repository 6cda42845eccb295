import { expect, test } from 'vitest';
import { presetOf } from '../../../src/agents/catalog.ts';
import { requestOf } from '../../../src/agents/turn/acp/request.ts';
import { allowedPrefixes, isGranted } from '../../../src/agents/turn/permissions.ts';

const permissions = {
  cwd: '/work/tree',
  writableFolders: ['/work/turn-files'],
  checks: ['npm test', 'cd docs && make html', 'test "$(cat out)" = ok'],
  allow: ['cargo fmt'],
};
const mayRun = (command, cwd) => isGranted({ kind: 'command', command, cwd }, permissions);

test.each([
  'npm test',
  '  npm   test -- --grep "a; b" ',
  'npm test 2>&1 | tail -20',
  'npm test >out.log 2>/dev/null',
  'cd /work/tree && npm test',
  'cd docs && make html',
  'test "$(cat out)" = ok',
  'cargo fmt --all',
  "loopx todo note a 'It costs $5 && more'",
  'git loopx status',
  'git add -A && git commit -m "Say \\"hi\\"\n\nAnd why."',
  'mkdir -p src/new; rm -r build/*',
  'echo done > /work/turn-files/result.json',
])('may run %j', (command) => expect(mayRun(command)).toBe(true));

test.each([
  '',
  'npm publish',
  'npm testing',
  'cargo',
  'git push',
  'git -c alias.status=!sh status',
  'PATH=. npm test',
  ...['&&', '||', ';', '|', '&', '\n'].map((separator) => `npm test ${separator} node other.js`),
  'npm test $(node other.js)',
  'npm test "`node other.js`"',
  'npm test <(node other.js)',
  "npm test # '\nnode other.js # '",
  'npm test "unclosed',
  'npm test >',
  'npm test > ../out',
  'npm test >& ../out',
  'npm test >> ~/.profile',
  'test "$(cat out)" = ok && node other.js',
  'rm -r ../other',
  'rm -r src/../../other',
  'rm -r .*/other',
  'rm -r {a,..}/other',
  'cp a --target-directory=/work',
  'cp a -t/work',
  'cd && rm a',
  'cd - && rm a',
  'cd .. && npm test',
  'cd absent; rm ../a',
])('may not run %j', (command) => expect(mayRun(command)).toBe(false));

test('a command is judged in the folder in which it runs', () => {
  expect([mayRun('rm ../a', '/work/tree/src'), mayRun('npm test', '/work/other')]).toEqual([true, false]);
});

test.each([
  [['a.txt', '/work/tree/src/../b', '/work/turn-files/result.json', '..hidden'], true],
  [['/work/tree/../other/a'], false],
  [['../tree-2/a'], false],
  [['/work/tree-2/a'], false],
  [['a.txt', '/work/a'], false],
  [['~/a'], false],
  [[], false],
])('work on %j is granted: %s', (paths, granted) => {
  expect(isGranted({ kind: 'files', paths }, permissions)).toBe(granted);
});

test.each([
  ['Claude', { kind: 'execute', title: 'Run it', rawInput: { command: 'npm test' } }, true],
  ['Claude', { kind: 'execute', title: 'npm test', rawInput: { command: 'npm publish' } }, false],
  ['Claude', { kind: 'other', name: 'mcp__loopx__note' }, true],
  ['Claude', { kind: 'other', name: 'mcp__loopx__other__note' }, false],
  ['Claude', { kind: 'fetch', rawInput: { url: 'https://example.com', path: 'a' } }, false],
  ['Gemini', { kind: 'execute', title: 'npm test' }, true],
  ['Gemini', { kind: 'other', _meta: { 'gemini-cli': { mcp: { server_name: 'loopx' } } } }, true],
  ['Gemini', { kind: 'other', _meta: { 'gemini-cli': { mcp: { server_name: 'mail' } } } }, false],
  ['Codex', { kind: 'execute', rawInput: { command: ['/bin/bash', '-lc', 'npm test'] } }, true],
  ['Codex', { kind: 'execute', rawInput: { command: "bash -c 'npm test' && npm publish" } }, false],
  ['Codex', { kind: 'execute', rawInput: { server: 'loopx' }, _meta: { is_mcp_tool_call: true } }, true],
  ['Codex', { kind: 'edit', content: [{ type: 'diff', path: '/work/tree/a' }] }, true],
  ['Codex', { kind: 'edit', locations: [{ path: 'a' }], content: [{ type: 'diff', path: '/work/a' }] }, false],
  ['OpenCode', { kind: 'other', rawInput: { filepath: '/work/turn-files/a', parentDir: '/work/turn-files' } }, true],
  ['OpenCode', { kind: 'other', title: 'loopx_status' }, true],
])("%s's request %j is granted: %s", (_agent, call, granted) => {
  expect(isGranted(requestOf(call), permissions)).toBe(granted);
});

test("a host's own rules get each part of a check, up to what those rules cannot hold", () => {
  const prefixes = allowedPrefixes({ ...permissions, allow: ['node -e "a(); rm b, c"', ' '] });
  expect(prefixes.filter((prefix) => !prefix.startsWith('git '))).toEqual([
    'loopx',
    'npm test',
    'cd docs',
    'make html',
    'node -e',
    'test',
  ]);
  expect(prefixes).toContain('git commit');
  expect(prefixes).not.toContain('git push');
});

test('a rule for a host ends before a word that is typed in quotes, since the host compares the text', () => {
  expect(allowedPrefixes({ checks: ['node check.js "last"'], allow: [] })).toContain('node check.js');
});

test("Copilot CLI's rules name a check's program, and leave other git commands out", () => {
  const { argv } = presetOf('copilot').command({ checks: ['CI=1 node check.js'], allow: [], writableFolders: [] });
  expect(argv).toEqual(expect.arrayContaining(['--allow-tool=shell(node)', '--allow-tool=shell(git commit:*)']));
  expect(argv).not.toContain('--allow-tool=shell(git:*)');
});
