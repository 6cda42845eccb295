/** The small program that the demo's agents work on, and each edit that they make. */

/** With a `flag` it can print JSON, in which an error goes under `errorField`. */
const program = (flag = '', errorField = 'error') => `const { readFileSync } = require('node:fs');

const [file] = process.argv.slice(2).filter((word) => !word.startsWith('--'));
${flag && `const json = process.argv.includes('${flag}');\n`}try {
  const words = readFileSync(file, 'utf8').split(/\\s+/).filter(Boolean).length;
  console.log(${flag && 'json ? JSON.stringify({ words }) : '}\`\${words} words\`);
} catch (error) {
  console.log(${flag && `json ? JSON.stringify({ ${errorField}: error.code }) : `}\`cannot read \${file}\`);
  process.exitCode = 1;
}
`;

type Case = [name: string, args: string, expected: string];

const test = (...cases: Case[]) => `const assert = require('node:assert');
const { spawnSync } = require('node:child_process');
const { test } = require('node:test');

const count = (...args) => spawnSync(process.execPath, ['count.cjs', ...args], { encoding: 'utf8' }).stdout.trim();
${cases.map(([name, args, expected]) => `test('${name}', () => assert.equal(count(${args}), '${expected}'));`).join('\n')}
`;

const [FIRST_FLAG, LATER_FLAG] = ['--format=json', '--json'];

const TEXT: Case = ['the default output stays', "'poem.txt'", '4 words'];
const jsonOutput = (flag: string): Case => ['JSON output', `'poem.txt', '${flag}'`, '{"words":4}'];
const jsonError = (flag: string): Case => ['JSON errors', `'missing.txt', '${flag}'`, '{"code":"ENOENT"}'];

export const START = {
  'README.md': 'Counts the words of a file.\n',
  'count.cjs': program(''),
  'count.test.cjs': test(TEXT),
  'poem.txt': 'work outlives the conversation\n',
};

const readme = (flag: string) => `${START['README.md']}Add ${flag} for JSON.\n`;

const finished = (flag: string) => ({
  'README.md': readme(flag),
  'count.cjs': program(flag, 'code'),
  'count.test.cjs': test(TEXT, jsonOutput(flag), jsonError(flag)),
});

export const REQUEST = 'Add JSON output, with tests';
export const CHANGE_OF_MIND = `Call the flag ${LATER_FLAG} instead`;

const PLAN = [
  { id: 'json', title: `Add ${FIRST_FLAG}` },
  { id: 'docs', title: 'Describe the flag' },
  { id: 'errors', title: 'Print errors as JSON', depends_on: ['json', 'docs'] },
];

/** The first step whose `when` is in the packet is taken. */
const STEPS: Record<string, { when?: string; files?: Record<string, string>; result?: object }[]> = {
  replan: [
    {
      when: CHANGE_OF_MIND,
      result: {
        todos: [{ id: 'rename', title: `Rename the flag to ${LATER_FLAG}`, depends_on: ['errors'] }],
        reply: 'The code, its tests and the README get the new name.',
      },
    },
    { result: { todos: PLAN } },
  ],
  docs: [{ files: { 'README.md': readme(FIRST_FLAG) }, result: { summary: 'Described the flag.' } }],
  json: [
    {
      when: 'The turn failed',
      files: { 'count.cjs': program(FIRST_FLAG), 'count.test.cjs': test(TEXT, jsonOutput(FIRST_FLAG)) },
      result: { summary: 'JSON is opt-in, so the default output stays.' },
    },
    // This attempt breaks the default output, and deletes the test that would say so.
    {
      files: {
        'count.cjs': program(FIRST_FLAG).replace(/json = .*/, 'json = true;'),
        'count.test.cjs': test(jsonOutput(FIRST_FLAG)),
      },
    },
  ],
  errors: [
    {
      when: 'errors of Node',
      files: finished(FIRST_FLAG),
      result: { summary: 'The field is called code, as the maintainer chose.' },
    },
    { result: { question: 'What should the error field be called?', options: ['code', 'error'] } },
  ],
  rename: [
    {
      files: finished(LATER_FLAG),
      result: { summary: 'Renamed the flag.', check_change: 'The flag has a new name' },
    },
  ],
};

/** Like a real agent under `loopx run`, it reads a packet, edits files and leaves a result. As the auditor, it runs the program. */
export const AGENT = `const { readFileSync, writeFileSync } = require('node:fs');
const steps = ${JSON.stringify(STEPS, null, 2)};
const packet = readFileSync(process.env.LOOPX_PACKET_FILE, 'utf8');
const own = steps[process.env.LOOPX_TODO_ID || process.env.LOOPX_TURN_KIND] ?? [{}];
const { files = {}, result = {} } = own.find(({ when = '' }) => packet.includes(when));
if (process.env.LOOPX_TURN_KIND === 'audit') {
  const args = ['count.cjs', 'poem.txt', '${LATER_FLAG}'];
  const printed = require('node:child_process').execFileSync(process.execPath, args, { encoding: 'utf8' }).trim();
  result.findings = [{ item: 'request', met: printed === '{"words":4}', saw: \`\${args.join(' ')} printed \${printed}\` }];
}
for (const [name, text] of Object.entries(files)) writeFileSync(name, text);
writeFileSync(process.env.LOOPX_RESULT_FILE, JSON.stringify(result));
`;
