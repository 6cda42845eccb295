// A small project with node:test, and the work of a scripted night on it.
import { MARKUP } from '../people/story.js';

const lines = (...each) => `${each.join('\n')}\n`;

const testFile = (names, from, ...tests) =>
  lines(
    "import assert from 'node:assert';",
    "import { test } from 'node:test';",
    `import { ${names} } from '../src/${from}';`,
    '',
    ...tests,
  );

const testOf = (name, actual, expected) => `test('${name}', () => {\n  assert.deepEqual(${actual}, ${expected});\n});`;

export const PROJECT = {
  'package.json': '{ "type": "module" }\n',
  'src/report.js': lines(
    '/** One line for each row. */',
    'export function report(rows) {',
    "  return rows.map((row) => row.name + ': ' + row.count).join('\\n');",
    '}',
  ),
  'test/report.test.js': testFile(
    'report',
    'report.js',
    testOf('prints a line for each row', "report([{ name: 'a', count: 1 }])", "'a: 1'"),
  ),
};

export const PLAN = {
  goal: {
    id: 'json-output',
    objective: 'Let the report be printed as JSON, and grouped by a column',
    acceptance: ['The default output stays as it is', { text: 'The tests pass', check: 'test' }],
    checks: ['test'],
    budget_usd: 5,
  },
  todos: [
    { id: 'json', title: 'Write the report as JSON', body: 'An empty report is "[]".' },
    { id: 'groups', title: 'Group rows by a column', depends_on: ['json'] },
    { id: 'docs', title: 'Describe both in the README', depends_on: ['json'] },
  ],
};

const REPORT = [
  '/** One line for each row, or JSON. */',
  "export function report(rows, format = 'text') {",
  "  if (format === 'json') return JSON.stringify(rows);",
  "  if (format !== 'text') throw new Error('Unknown format');",
  "  return rows.map((row) => row.name + ': ' + row.count).join('\\n');",
  '}',
];

const jsonTest = (expected) =>
  testFile('report', 'report.js', testOf('prints an empty report as JSON', "report([], 'json')", expected));

export const ODD_NAME = 'docs/<b>bold.md';

/** The files that each turn writes. The first one's test fails, and `groups` moves the lines of `json` down. */
export const WORK = {
  wrong: { 'src/report.js': lines(...REPORT), 'test/json.test.js': jsonTest("'{}'") },
  json: { 'test/json.test.js': jsonTest("'[]'") },
  groups: {
    'src/report.js': lines("export { groupBy } from './groups.js';", '', ...REPORT),
    'src/groups.js': lines(
      '/** The rows by their value in one column. */',
      'export function groupBy(rows, column) {',
      '  const groups = {};',
      '  for (const row of rows) (groups[row[column]] ??= []).push(row);',
      '  return groups;',
      '}',
    ),
    'test/groups.test.js': testFile(
      'groupBy',
      'report.js',
      testOf('groups rows by a column', "groupBy([{ a: 'x' }], 'a')", "{ x: [{ a: 'x' }] }"),
    ),
  },
  docs: {
    'README.md': lines('# Reports', '', 'Pass `json` as the format to get JSON.'),
    [ODD_NAME]: lines(MARKUP),
    'docs/logo.png': Buffer.from([137, 80, 0, 1]),
  },
};
