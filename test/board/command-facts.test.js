import { expect, test } from 'vitest';
import { COMMAND_FACTS } from '../../src/reports/command-facts.ts';
import { allCommands } from '../support/reference.js';

const commands = await allCommands();

test('reports know commands by their real names', () => {
  const names = commands.map(({ name }) => name);
  // Only a runner writes `turn fail`.
  expect([...COMMAND_FACTS.keys()].filter((name) => !names.includes(name))).toEqual(['turn fail']);
});

test("every change of Todos by hand or by import counts as a person's intervention", () => {
  const changes = commands.filter(({ name, access }) => access === 'write' && /^(todo|import) /.test(name));
  expect(changes.length).toBeGreaterThan(10);
  expect(changes.map(({ name }) => name).filter((name) => !COMMAND_FACTS.get(name)?.steers)).toEqual([]);
});
