import {
  answerGate,
  closeGoal,
  dropTodo,
  editGate,
  editGoal,
  editTodo,
  setQuota,
  supersedeTodo,
  withdrawGate,
} from '../../src/index.ts';

/** A plan under which each of the acts below loosens something. */
export const PLAN = {
  goal: {
    id: 'g1',
    objective: 'Ship',
    done_when: 'pushed',
    checks: ['test'],
    acceptance: ['It works'],
    stop_condition: 'at:2999-01-01',
  },
  todos: [
    { id: 'a', title: 'A', checks: ['test'], write_scope: ['src/**'], effects: ['release:v1'], scopes: ['api'] },
    { id: 'b', title: 'B' },
    { id: 'c', title: 'C' },
    { id: 'e', title: 'E', write_scope: ['lib/**'] },
    { id: 'wide', title: 'Wide', write_scope: ['**'] },
  ],
  gates: ['q', 'r', 's'].map((id) => ({
    id,
    question: 'May we?',
    blocks: ['b', 'c'],
    scope: id === 'r' ? 'api' : undefined,
  })),
};

/** The acts that are a person's alone: the command line, the use case and its input. */
export const ACTS = [
  ['gate answer q approve', answerGate, { id: 'q', choice: 'approve' }],
  ['gate edit r --blocks b', editGate, { id: 'r', blocks: ['b'] }],
  ['gate edit r --authority write', editGate, { id: 'r', authority: ['write'] }],
  ['gate withdraw s', withdrawGate, { id: 's' }],
  ['todo drop c', dropTodo, { id: 'c' }],
  ['quota set --slots 25', setQuota, { slots: 25 }],
  ['quota set --window 1h', setQuota, { window: '1h' }],
  ['goal edit --acceptance Other', editGoal, { acceptance: ['Other'] }],
  ['goal edit --check ""', editGoal, { checks: [] }],
  ['goal edit --done-when validated', editGoal, { done_when: 'validated' }],
  ['goal edit --stop-condition ""', editGoal, { stop_condition: '' }],
  ['todo edit a --check ""', editTodo, { id: 'a', checks: [] }],
  ['todo edit a --effect ""', editTodo, { id: 'a', effects: [] }],
  ['todo edit a --write-scope **', editTodo, { id: 'a', write_scope: ['**'] }],
  ['todo edit a --scope ""', editTodo, { id: 'a', scopes: [] }],
  ['todo supersede e --by wide', supersedeTodo, { id: 'e', by: 'wide' }],
  ['goal close --abandon', closeGoal, { abandon: true }],
];
