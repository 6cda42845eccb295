import { describe, expect, test } from 'vitest';
import { applyPlan } from '../../src/core/goal/apply.ts';
import { locate } from '../../src/core/layout.ts';
import { mergeProposal } from '../../src/core/proposal/merge.ts';
import { answerGate, editTodo } from '../../src/index.ts';
import { changesIn } from '../../src/store/changes.ts';
import { fieldsIn } from '../../src/store/edits.ts';
import { StoredHistory } from '../../src/store/history.ts';
import { givenExample } from '../support/rules.js';

/** The records that a plan would change in the state as it is now. */
function proposed({ machine, id: goalId }, plan) {
  const history = new StoredHistory(machine.read);
  const tx = machine.draftFor({ kind: 'person', id: 'maintainer', confirmed: true }, history);
  applyPlan(tx, tx.state.goals.get(goalId), plan);
  return [...changesIn(tx, machine.snapshot, history).files]
    .map(([file, text]) => ({
      file,
      ...locate(file),
      before: fieldsIn(file, machine.files.get(file), machine.snapshot.format),
      after: fieldsIn(file, text, machine.snapshot.format),
    }))
    .filter(({ kind }) => kind !== 'progress');
}

describe('what has happened since a proposal is never overwritten', () => {
  test.each([
    [
      'changed meanwhile, in title',
      { todos: [{ id: 'b', title: 'Mine' }] },
      ({ person }) => person.call(editTodo, { id: 'b', title: 'Theirs' }),
    ],
    ['added meanwhile, with another title', { todos: [{ id: 'e', title: 'Mine' }] }, (goal) => goal.withTodo('e')],
    [
      'wait for each other',
      {
        todos: [
          { id: 'c', depends_on: ['d2'] },
          { id: 'd2', title: 'X', depends_on: ['b'] },
        ],
      },
      ({ person }) => person.call(editTodo, { id: 'b', depends_on: ['c'] }),
    ],
    ['Todo "a" is done by now', { todos: [{ id: 'a', priority: 0 }] }, ({ person }) => person.complete('a')],
    [
      'Gate "g" is answered by now',
      { gates: [{ id: 'g', options: ['x'] }] },
      ({ person }) => person.call(answerGate, { id: 'g', choice: 'code' }),
    ],
  ])('%s', async (problem, plan, meanwhile) => {
    const goal = givenExample();
    const records = proposed(goal, plan);
    const problems = () => goal.look((tx) => mergeProposal(tx, records).problems);
    expect(problems()).toEqual([]);
    await meanwhile(goal);
    expect(problems()).toMatchObject([{ message: expect.stringContaining(problem) }]);
  });
});
