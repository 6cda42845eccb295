/** The small program that the demo's agents work on, and each edit that they make. */

const program = (json: string) => `const { readFileSync } = require('node:fs');

const [file] = process.argv.slice(2).filter((word) => !word.startsWith('--'));
${json ? "const json = process.argv.includes('--format=json');\n" : ''}try {
  const words = readFileSync(file, 'utf8').split(/\\s+/).filter(Boolean).length;
  console.log(${json ? 'json ? JSON.stringify({ words }) : ' : ''}\`\${words} words\`);
} catch (error) {
  console.log(${json ? `json ? JSON.stringify({ ${json}: error.code }) : ` : ''}\`cannot read \${file}\`);
  process.exitCode = 1;
}
`;

const test = (...cases: [name: string, args: string, expected: string][]) => `const assert = require('node:assert');
const { spawnSync } = require('node:child_process');
const { test } = require('node:test');

const count = (...args) => spawnSync(process.execPath, ['count.cjs', ...args], { encoding: 'utf8' }).stdout.trim();
${cases.map(([name, args, expected]) => `test('${name}', () => assert.equal(count(${args}), '${expected}'));`).join('\n')}
`;

const TEXT: Parameters<typeof test>[0] = ['the default output stays', "'poem.txt'", '4 words'];
const JSON_OUTPUT: typeof TEXT = ['JSON output', "'poem.txt', '--format=json'", '{"words":4}'];
const JSON_ERROR: typeof TEXT = ['JSON errors', "'missing.txt', '--format=json'", '{"code":"ENOENT"}'];

export const START = {
  'count.cjs': program(''),
  'count.test.cjs': test(TEXT),
  'poem.txt': 'work outlives the conversation\n',
  '.loopx/config.yaml': `checks:\n  test: { run: node --test count.test.cjs, timeout: 2m }\n`,
  'plan.yaml': `goal:
  id: ship-compatible-json-output
  objective: Add --format json and keep the default output as it is.
  done_when: pushed
  acceptance:
    - { text: Schema tests pass, check: test }
todos:
  - { id: a, title: Implement formatter }
  - { id: b, title: Add schema tests, depends_on: [a], checks: [test] }
  - { id: c, title: Obtain field-name decision, depends_on: [b], checks: [test] }
  - { id: d, title: Release, defer_until: "todo_done:c", effects: ["release:v1.1.0"] }
gates:
  - id: g
    question: What should the error field be called?
    options: [error_code, code]
    scope: response.error_code
    authority: [maintainer]
    blocks: [c]
`,
};

export const EDITS = {
  formatter: { 'count.cjs': program('error_code') },
  tests: { 'count.test.cjs': test(TEXT, JSON_OUTPUT) },
  errorTest: { 'count.test.cjs': test(TEXT, JSON_OUTPUT, JSON_ERROR) },
  rename: { 'count.cjs': program('code') },
};
