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
  'README.md': 'Counts the words of a file.\n',
  'count.cjs': program(''),
  'count.test.cjs': test(TEXT),
  'poem.txt': 'work outlives the conversation\n',
};

const PLAN = [
  { id: 'json', title: 'Add --format=json', prove: true },
  { id: 'docs', title: 'Describe the flag' },
  { id: 'errors', title: 'Test errors as JSON', depends_on: ['json'] },
];

/** The first step whose `when` is in the packet is taken. */
const STEPS: Record<string, { when?: string; files?: Record<string, string>; result?: object }[]> = {
  replan: [{ result: { todos: PLAN } }],
  docs: [
    {
      files: { 'README.md': `${START['README.md']}Add --format=json for JSON.\n` },
      result: { summary: 'Described the flag.' },
    },
  ],
  json: [
    {
      when: 'The turn failed',
      files: { 'count.cjs': program('error'), 'count.test.cjs': test(TEXT, JSON_OUTPUT) },
      result: { summary: 'JSON is opt-in, so the default output stays.' },
    },
    // This attempt breaks the default output, and deletes the test that would say so.
    {
      files: {
        'count.cjs': program('error').replace(/json = .*/, 'json = true;'),
        'count.test.cjs': test(JSON_OUTPUT),
      },
    },
  ],
  errors: [
    {
      when: 'errors of Node',
      files: { 'count.cjs': program('code'), 'count.test.cjs': test(TEXT, JSON_OUTPUT, JSON_ERROR) },
      result: { summary: 'The field is called code, as the maintainer chose.' },
    },
    { result: { question: 'What should the error field be called?', options: ['code', 'error'] } },
  ],
};

/** Like a real agent under `loopx run`, it reads a packet, edits files and leaves a result. As the auditor, it runs the program. */
export const AGENT = `const { readFileSync, writeFileSync } = require('node:fs');
const steps = ${JSON.stringify(STEPS, null, 2)};
const packet = readFileSync(process.env.LOOPX_PACKET_FILE, 'utf8');
const own = steps[process.env.LOOPX_TODO_ID || process.env.LOOPX_TURN_KIND] ?? [{}];
const { files = {}, result = {} } = own.find(({ when = '' }) => packet.includes(when));
if (process.env.LOOPX_TURN_KIND === 'audit') {
  const args = ['count.cjs', 'poem.txt', '--format=json'];
  const printed = require('node:child_process').execFileSync(process.execPath, args, { encoding: 'utf8' }).trim();
  result.findings = [{ item: 'request', met: printed === '{"words":4}', saw: \`\${args.join(' ')} printed \${printed}\` }];
}
for (const [name, text] of Object.entries(files)) writeFileSync(name, text);
writeFileSync(process.env.LOOPX_RESULT_FILE, JSON.stringify(result));
`;
