import { expect, test } from 'vitest';
import { allCommands } from '../support/reference.js';
import { project, world } from '../support/world.js';

const offered = async (here, line) =>
  (await here.ok('completion bash --', line.split(' '))).candidates.map(([word]) => word);

test('every command can be reached', async () => {
  const { home } = world();
  for (const { name } of await allCommands()) expect(await offered(home, name)).toContain(name.split(' ').at(-1));
});

test('flags, choices and ids are offered where they belong', async () => {
  const { repo, world } = await project();
  const cases = {
    'todo add --dep': ['--depends-on'],
    'export --as ': ['json', 'csv', 'plan'],
    'export --as = c': ['csv'],
    '--json todo show ': ['a', 'b', 'c', 'd'],
    'todo show a ': [],
    'gate open Why --blocks ': ['a', 'b', 'c', 'd'],
    'gate answer ': ['g'],
    'gate answer g ': ['error_code', 'code', 'reject'],
    'status --goal-id ': ['ship'],
    'goal apply ': [],
    'constructor ': [],
  };
  for (const [line, words] of Object.entries(cases))
    expect((await offered(repo, line)).sort(), line).toEqual(words.sort());
  expect(await offered(world.home, 'todo show ')).toEqual([]);
});
