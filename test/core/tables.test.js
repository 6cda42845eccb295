import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parseCondition } from '../../src/core/condition/condition.ts';
import { CONDITION_KINDS } from '../../src/core/condition/kinds.ts';
import { listsDependencies } from '../../src/core/proof/dependency-files.ts';

const schema = JSON.parse(readFileSync(new URL('../../schemas/common.schema.json', import.meta.url), 'utf8'));
const { pattern } = schema.definitions.condition;
const ARGUMENTS = { ID: 'a', NAME: 'test', N: '7', TIME: '2030-01-31', BRANCH: 'feature/x', TAG: 'v1.0' };

test.each(Object.entries(CONDITION_KINDS))('the schema accepts a Condition of the kind %s', (kind, { argument }) => {
  expect(parseCondition(`${kind}:${ARGUMENTS[argument]}`)).toMatch(new RegExp(pattern, 'u'));
});

test('each kind of Condition that the schema accepts has a row in the table', () => {
  const [, kinds] = /^\^\(([\w|]+)\):/.exec(pattern);
  expect(kinds.split('|').sort()).toEqual(Object.keys(CONDITION_KINDS).sort());
});

test('lock files and manifests list dependencies, and code that is named like one does not', () => {
  const lists = [
    'a/package.json',
    'pnpm-lock.yaml',
    'Cargo.lock',
    '.terraform.lock.hcl',
    'requirements-dev.txt',
    'go.mod',
  ];
  const code = ['src/ref-lock.ts', 'file.lock.test.js', 'requirements/notes.txt', 'Gemfile/a.rb'];
  expect([...lists, ...code].filter(listsDependencies)).toEqual(lists);
});
