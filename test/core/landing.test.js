import { describe, expect, test } from 'vitest';
import { conflictFailure, protectedChanges } from '../../src/core/landing/guards.ts';
import { handOver, recordHandoverMerged } from '../../src/core/landing/handover.ts';
import { requireLandable, returnToAgent } from '../../src/core/landing/land.ts';
import { todoCommitMessage } from '../../src/core/landing/messages.ts';
import { goalIdFor } from '../../src/core/landing/prepare.ts';
import { needsReview, recordReview } from '../../src/core/landing/review.ts';
import { awaitedHandover } from '../../src/core/landing/standing.ts';
import { goalPullText } from '../../src/engine/landing/pull-text.ts';
import { reopenTodo } from '../../src/index.ts';
import { givenServedGoal, oid, passed } from '../support/served.js';

describe('landing', () => {
  test('a Todo that is reopened after it landed starts from into, and not from its old commit', async () => {
    const goal = givenServedGoal();
    goal.takeTurn();
    goal.land();
    await goal.person.call(reopenTodo, { id: 'a' });
    expect(goal.look((_, g) => g.todos.get('a').code)).toBeUndefined();
  });

  test('a Todo that was begun on a branch before the Goal had into can still be finished', () => {
    const goal = givenServedGoal();
    goal.given((_, g) => Object.assign(g.todos.get('a'), { branch: 'main' }));
    expect(goal.takeTurn().outcome).toBe('in_review');
  });

  test('a Todo is done, and its dependent is ready, only once it has landed', () => {
    const goal = givenServedGoal({ todos: ['a', ['b', { depends_on: ['a'] }]] });
    expect(goal.takeTurn().outcome).toBe('in_review');
    expect(goal.start()).toBeUndefined();
    goal.land();
    expect(goal.states()).toEqual({ a: 'done', b: 'ready' });
  });

  test('Todos land in the order in which they became ready', () => {
    const goal = givenServedGoal({ todos: ['a', 'b'] });
    const [first, second] = [goal.start(), goal.start()];
    goal.finish(second);
    goal.wait('1s');
    goal.finish(first);
    expect(goal.offers().map(({ todo }) => todo)).toEqual(['b', 'a']);
  });

  test('a Gate on a finished Todo keeps it from landing', async () => {
    const goal = givenServedGoal();
    goal.takeTurn();
    goal.withGate('g', { blocks: ['a'] });
    expect(goal.offers()).toEqual([]);
    await goal.answer('approve');
    expect(goal.offers()).toHaveLength(1);
  });

  test('work that goes back to an agent carries the reason, and its old offer cannot land', () => {
    const goal = givenServedGoal();
    goal.takeTurn();
    const [old] = goal.offers();
    goal.runner((tx, g) => returnToAgent(tx, g, old, { summary: 'it conflicts.', details: 'NEWS' }));
    expect(goal.todo('a').notes.at(-1).text).toBe('It could not land: it conflicts.\nNEWS');
    goal.takeTurn();
    expect(() => goal.land([old])).toThrow('has changed since it was offered');
  });

  test('an offer cannot land without a run of each of its checks', () => {
    const goal = givenServedGoal();
    goal.takeTurn();
    const tryWith = (runs) => () => goal.look((tx, g) => requireLandable(tx, g, goal.offers(), runs));
    expect(tryWith([passed('lint')])).toThrow('has changed since it was offered');
    expect(tryWith([passed('test')])).not.toThrow();
  });

  test('the merge of a hand-over closes the Goal, unless more work has landed since', () => {
    const handedOver = () => {
      const goal = givenServedGoal();
      goal.takeTurn();
      const tip = goal.land();
      goal.runner((tx, g) => handOver(tx, g, tip));
      return { goal, merge: () => goal.runner((tx, g) => recordHandoverMerged(tx, g, tip)) };
    };
    const plain = handedOver();
    plain.merge();
    expect(plain.goal.status().status).toBe('closed');

    const { goal, merge } = handedOver();
    goal.withTodo('late').takeTurn();
    goal.land();
    expect(goal.look((_, g) => awaitedHandover(g))).toBeUndefined();
    merge();
    expect(goal.status().status).toBe('active');
  });
});

describe('a reviewing agent', () => {
  const review = (goal, verdict) => {
    goal.wait('1s');
    const given = { verdict, findings: 'No test', by: 'agent', tree: oid(1) };
    goal.runner((tx, g) => recordReview(tx, g, g.todos.get('a'), given) ?? tx.emit(g, 'goal_edited', {}));
  };
  const isDue = (goal, isAsReviewed) => goal.look((_, g) => needsReview(g, g.todos.get('a'), isAsReviewed));
  const reviewed = () => givenServedGoal().given((_, g) => Object.assign(g.goal, { review: true }));

  test('approves only the code that it saw', () => {
    const goal = reviewed();
    review(goal, 'approve');
    expect([isDue(goal, true), isDue(goal, false)]).toEqual([false, true]);
  });

  test('is overruled by a person after two objections', async () => {
    const goal = reviewed();
    review(goal, 'request_changes');
    expect(goal.questions()).toEqual([]);
    review(goal, 'request_changes');
    expect(goal.questions()).toEqual([expect.stringContaining('This is its opinion:\nNo test')]);
    await goal.answer('accept');
    expect(isDue(goal, true)).toBe(false);
  });
});

describe('what may leave the machine', () => {
  const change = (path, ...added) => ({ path, oid: oid(1), added });

  test('a conflict needs both of its outer markers', () => {
    expect(conflictFailure([change('a', '<<<<<<< ours', '>>>>>>> theirs')]).code).toBe('merge_conflict');
    expect(conflictFailure([change('a.md', 'Title', '=======')])).toBeUndefined();
  });

  test.each([
    ['.loopx/config.yaml', true],
    ['.GitHub/Workflows/ci.yml', true],
    ['.github', true],
    ['.github/CODEOWNERS', false],
    ['docs/.loopx/config.yaml', false],
  ])('%s needs approval: %s', (path, isProtected) => {
    expect(protectedChanges([change(path)]).length > 0).toBe(isProtected);
  });
});

describe('text', () => {
  test("an agent's summary can neither forge a trailer nor skip CI", () => {
    const message = todoCommitMessage('ship', { id: 'a', title: 'A [skip ci]' }, 'Done\n\nLoopx-Todo: b', 'turn-1');
    expect(message).toBe(
      'A (skip ci)\n\nDone\n\n> Loopx-Todo: b\n\nLoopx-Goal: ship\nLoopx-Todo: a\nLoopx-Turn: turn-1\n',
    );
  });

  test.each([
    ['Fixes #12, and CLOSES: o/r#3', 'Fixes (#12), and CLOSES: (o/r#3)'],
    ['resolved GH-4', 'resolved (GH-4)'],
    ['Closing issue #5', 'Closing (issue #5)'],
    ['fix https://github.com/o/r/issues/6.', 'fix (https://github.com/o/r/issues/6).'],
    ['Ask @ann or @bob/ @cy, at a@b.example', 'Ask @\u200bann or @\u200bbob/ @\u200bcy, at a@b.example'],
    ['Use @scope/package and @types/*', 'Use @scope/package and @types/*'],
    [' Signed-off-by: Ann\nskip-checks: true', '> Signed-off-by: Ann\n> skip-checks: true'],
    ['Fix the prefix #1, as in #2', 'Fix the prefix #1, as in #2'],
  ])('no forge acts on %j in a commit message', (said, written) => {
    expect(todoCommitMessage('ship', { id: 'a', title: 'A' }, said, 'turn-1').split('\n\n')[1]).toBe(written);
  });

  test.each([
    ['Add --format json, with tests', 'add-format-json'],
    ['Déjà vu in the parser', 'deja-vu'],
    ['添加导出', expect.stringMatching(/^goal-\w+$/)],
  ])('the Goal for "%s" is %s', (objective, id) => {
    expect(goalIdFor(objective, () => false)).toEqual(id);
  });

  test('the pull request has the decisions and the summaries in its record', async () => {
    const goal = givenServedGoal();
    await goal
      .withGate('g', { question: 'Which <b>name</b>?', options: ['code', 'id'], blocks: ['a'] })
      .answer('code', 'Shorter');
    goal.takeTurn({ summary: 'Ask @everyone' });
    const tip = goal.land();
    goal.runner((tx, g) => handOver(tx, g, tip));
    const [, record] = goal.look(goalPullText).body.split('## The record');
    expect(record).toContain('- Which &lt;b&gt;name&lt;/b&gt;? **code**, by maintainer: Shorter');
    expect(record).toMatch(/- A \(a{10}; .*\): Ask @&#8203;everyone/);
  });
});
