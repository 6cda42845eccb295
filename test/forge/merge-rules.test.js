import { expect, it } from 'vitest';
import { issuesSettledBy } from '../../src/core/pull/issue.ts';
import { mergeObstacle, policyObstacle } from '../../src/core/pull/merge.ts';
import { watchPull } from '../../src/core/pull/standing.ts';
import { givenGoal } from '../support/rules.js';

const head = 'a'.repeat(40);
const GREEN = { number: 1, state: 'open', head, base: 'main', target: 'main', ci: 'passed', reviews: [] };
const approval = (commit) => ({ reviews: [{ id: 1, by: 'writer', verdict: 'approved', commit }] });

/** Why a command, and why the policy, would not merge the Goal's pull request. `change` alters what is recorded. */
function obstacles(scenario, { facts, policy = 'green', change } = {}) {
  return scenario.look((tx, stored) => {
    const g = structuredClone(stored);
    g.progress.handover = { commit: head, since: tx.now, pr: 1 };
    g.goal.audit = { by: 'one', at: tx.now, findings: [{ item: g.goal.objective, met: true, saw: 'It works' }] };
    const pull = watchPull(tx, g, 1);
    change?.(g, pull);
    const seen = { ...GREEN, ...facts };
    return [mergeObstacle(tx, g, pull, seen), policyObstacle(tx, g, pull, seen, policy)];
  });
}

it.for([
  ['green work', {}],
  ['approved work under `approved`', { policy: 'approved', facts: approval(head) }],
])('nothing stops %s', ([, given]) => expect(obstacles(givenGoal(), given)).toEqual([undefined, undefined]));

it.for([
  ['it is a draft', { facts: { draft: true } }],
  ['not into main', { facts: { base: 'side' } }],
  ['it conflicts', { facts: { conflict: true } }],
  ['is not the commit that was judged', { facts: { head: 'b'.repeat(40) } }],
  ['CI has failed', { facts: { ci: 'failed' } }],
  ['CI has not finished', { facts: { ci: 'pending' } }],
  ['CI could not be read', { facts: { ci: undefined } }],
  ['a request for changes', { change: (_, pull) => (pull.reviews = [{ by: 'writer', verdict: 'changes_requested' }]) }],
  ['changes by writer', { facts: { reviews: [{ id: 1, by: 'writer', verdict: 'changes_requested' }] } }],
  ['fails the checks together with main', { change: ({ progress }) => (progress.handover.withdrawn = true) }],
  ['its new audit has not ended', { change: ({ progress }) => (progress.handover.stale = true) }],
  ['is not finished', {}, (goal) => goal.withTodo('a')],
  ['is open', {}, (goal) => goal.withGate('g', { blocks_goal: true })],
])('nothing is merged when "%s"', ([why, given, more = (goal) => goal]) =>
  expect(obstacles(more(givenGoal()), given)).toEqual([expect.stringContaining(why), expect.stringContaining(why)]),
);

it.for([
  ['no CI has passed', { facts: { ci: 'none' } }],
  ['the Goal is paused', { change: ({ goal }) => (goal.status = 'paused') }],
  ['the request is not verified', { change: ({ goal }) => (goal.audit = undefined) }],
  ['main fails the checks by itself', { change: ({ progress }) => (progress.failing_base = head) }],
  ['1 of 1 acceptance item', {}, { acceptance: [{ text: 'It reads well' }] }],
  ['has approved this commit', { policy: 'approved', facts: approval('b'.repeat(40)) }],
])('only a person merges when "%s"', ([why, given, goal]) =>
  expect(obstacles(givenGoal(goal), given)).toEqual([undefined, expect.stringContaining(why)]),
);

it('only a person merges a changed check', async () => {
  const change = { check: 'test', reason: 'It was wrong', paths: ['a.test.js'], diff: '-', digest: '0'.repeat(64) };
  const scenario = givenGoal()
    .withTodo('a')
    .given((_, g) => (g.todos.get('a').check_changes = [{ ...change, final: true }]));
  await scenario.person.complete('a');
  expect(obstacles(scenario)).toEqual([undefined, '"a" changed a check']);
});

it('an issue is closed only with the last Todo that names it', () => {
  const scenario = givenGoal().withTodo('a', { issue: 5 }).withTodo('b', { issue: 5 }).withTodo('c', { issue: 6 });
  const settled = (ids) =>
    scenario.look((_, g) =>
      issuesSettledBy(
        g,
        [...ids].map((id) => g.todos.get(id)),
      ),
    );
  expect([settled('ac'), settled('abc')]).toEqual([[6], [5, 6]]);
});
