import { strict as assert } from 'node:assert';
import { GOAL } from '../machine.js';
import { AGENTS } from './world.js';

/** Watches each commit for Todos that it completes. `before` is the Goal as the commit found it. */
export function sayingIsNotDoing(w, tx, before) {
  const g = tx.state.goals.get(GOAL);
  for (const todo of tx.archive.get(GOAL)?.values() ?? []) {
    if (todo?.status !== 'done' || !before.todos.has(todo.id) || todo.repair) continue;
    const tree = todo.evidence.find(({ check }) => check)?.tree;
    assert(
      todo.checks.length === 0 || (w.passing.has(tree) && (todo.code?.tree ?? tree) === tree),
      'Saying is not doing: done without a passing check on its code',
    );
    for (const { todo: id, condition } of before.effects.values()) {
      assert(
        id !== todo.id || !condition.startsWith('release:') || w.happened.has(condition),
        'Saying is not doing: done without its effect',
      );
    }
    assert(!todo.code || w.doneWhen === 'validated' || todo.code.pushed, 'Saying is not doing: done but not pushed');
    const merged = w.pulls.some(({ state, commits }) => state === 'merged' && commits.includes(todo.code?.commit));
    assert(!todo.code || w.doneWhen !== 'merged' || merged, 'Saying is not doing: done but not merged');
    const asked = [...before.gates.values()].find(
      ({ id, kind, blocks, origin }) =>
        kind === 'user_gate' &&
        !origin &&
        blocks.includes(todo.id) &&
        !g.gates.get(id).answer &&
        before.gates.get(id).status === 'open',
    );
    assert(!asked || w.step === 'answer', 'Saying is not doing: done behind an open Gate');
  }
  if (g.goal.outcome !== 'achieved') return;
  const confirmed = [...g.gates.values()].some(
    ({ origin, answer }) => origin?.kind === 'acceptance' && answer?.choice === 'approve',
  );
  assert(
    g.todos.size === 0 && w.auditPassed && (g.goal.acceptance[0].check || confirmed),
    'Saying is not doing: the Goal closed unproven',
  );
}

export const identityIsExplicit = (_, g) =>
  assert.deepEqual([...g.agents.keys()].sort(), AGENTS.toSorted(), 'Identity is explicit: an agent appeared');
