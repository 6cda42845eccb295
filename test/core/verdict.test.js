import { describe, expect, test } from 'vitest';
import { noteTodo } from '../../src/app/todo/todo.ts';
import { itemsToTry } from '../../src/core/goal/audit.ts';
import { auditGoal, closeIfMerged } from '../../src/core/goal/close.ts';
import { isVerified } from '../../src/core/goal/verdict.ts';
import { handOverOf } from '../../src/core/hand-over/hand-over.ts';
import { recordFailingBase } from '../../src/core/landing/base.ts';
import { linkHandoverPull, recordHandoverMerged } from '../../src/core/landing/handover.ts';
import { policyObstacle } from '../../src/core/pull/merge.ts';
import { saidFileText } from '../../src/core/turn/packet/said.ts';
import { givenServedGoal, passed } from '../support/served.js';

const TIED = { text: 'Prints valid JSON', check: 'test' };

function givenAudited({ acceptance, byAgent, report }) {
  const goal = givenServedGoal({ goal: { acceptance } });
  if (byAgent) goal.given((_, g) => Object.assign(g.goal, { acceptance_by_agent: true }));
  goal.takeTurn();
  const commit = goal.land();
  const toTry = goal.look((_, g) => itemsToTry(g).map(({ name }) => name));
  goal.runner((tx, g) => auditGoal(tx, g, { commit, tree: commit }, [passed('test')], report));
  return { goal, commit, toTry };
}

/** Why `merge: green` would not merge the Goal's pull request, on which CI has passed. */
function obstacleToPolicy({ goal, commit }) {
  goal.runner((tx, g) => linkHandoverPull(tx, g, { number: 1, url: 'https://forge.example/1' }));
  const facts = { number: 1, state: 'open', head: commit, base: 'main', target: 'main', reviews: [], ci: 'passed' };
  return goal.look((tx, g) => policyObstacle(tx, g, g.pulls.get('1'), facts, 'green'));
}

describe('the verdict', () => {
  const REQUEST = 'request: it works';

  test.each([
    ['no finding', {}, ['request'], 'the request is not verified'],
    [
      'a finding with no verdict',
      { report: { findings: ['Hard to say'] } },
      ['request'],
      'the request is not verified',
    ],
    ['the request met', { report: { met: [REQUEST] } }, ['request'], undefined],
    ["only a person's check", { acceptance: [TIED] }, ['request'], 'the request is not verified'],
    ["a person's check and the request", { acceptance: [TIED], report: { met: [REQUEST] } }, ['request'], undefined],
    [
      "a planner's check and the request",
      { acceptance: [TIED], byAgent: true, report: { met: [REQUEST] } },
      ['request', '1'],
      '1 of 1 acceptance item is not verified',
    ],
    [
      'every item tried',
      { acceptance: [TIED, 'Is fast'], byAgent: true, report: { met: [REQUEST, '1: {}', '2: 3 ms'] } },
      ['request', '1', '2'],
      undefined,
    ],
  ])('with %s', (_, given, toTry, unverified) => {
    const audited = givenAudited(given);
    const [{ what }] = audited.goal.status().waiting_on;

    expect(audited.toTry).toEqual(toTry);
    expect(what).toContain(unverified ?? 'All work has passed the audit');
    expect(/passed/i.test(what)).toBe(!unverified);
    expect(audited.goal.look((_, g) => isVerified(g))).toBe(!unverified);
    expect(obstacleToPolicy(audited)).toBe(unverified);
  });

  test('a request that is not met is planned again, though every check passes', () => {
    const { goal } = givenAudited({ acceptance: [TIED], report: { unmet: ['Request: nothing loads the file'] } });
    expect(goal.status().stopped_at).toMatch(/Replan.*nothing loads the file/);
  });

  test('does not hold while the work fails together with the default branch', () => {
    const { goal } = givenAudited({ report: { met: [REQUEST] } });
    goal.runner((tx, g) => recordFailingBase(tx, g, 'b'.repeat(40)));
    expect(goal.look(handOverOf)).toMatchObject({ verified: false, next: { merges: false } });
  });

  test.each([
    ['the audited commit', true, {}],
    ['a commit that was pushed after the audit', false, { pushed: 'f'.repeat(40) }],
    ['work whose acceptance has grown since', false, { acceptance: [TIED] }],
  ])('after a merge of %s, `verified` is %s', (_, verified, { pushed, acceptance = [] }) => {
    const { goal, commit } = givenAudited({ report: { met: [REQUEST] } });
    goal.runner((tx, g) => {
      g.goal.acceptance = acceptance;
      recordHandoverMerged(tx, g, pushed ?? commit);
      closeIfMerged(tx, g);
    });
    const headline = expect.stringMatching(verified ? /^All work has passed.*merged/ : /^It is merged.*not verified/);
    expect(goal.look(handOverOf)).toMatchObject({ verified, headline, next: undefined });
  });

  test('does not hold for work that comes later', () => {
    const { goal } = givenAudited({ report: { met: [REQUEST] } });
    expect(goal.withTodo('late').look((_, g) => isVerified(g))).toBe(false);
  });
});

test("an auditor is given all that a person said, uncut, and no author's summary", async () => {
  const long = `${'word '.repeat(1500)}and never print a BOM`;
  const goal = givenServedGoal({ todos: [['a', { body: 'Keep the old flag' }]] });
  await goal.withGate('g', { options: ['code', 'id'], blocks: ['a'] }).answer('code', long);
  await goal.person.call(noteTodo, { id: 'a', text: 'Sort the keys' });
  goal.takeTurn({ done: false, summary: 'Trust me' });
  goal.takeTurn({ summary: 'Trust me again' });
  goal.land();

  const text = goal.look(saidFileText);

  for (const words of ['Ship', long, 'Sort the keys', 'Keep the old flag']) expect(text).toContain(words);
  expect(text).not.toContain('Trust me');
});
