import { describe, expect, test } from 'vitest';
import { answerGate } from '../../src/app/gate/gate.ts';
import { previewPlan } from '../../src/app/goal/goal.ts';
import { noteGoal, searchNotes } from '../../src/app/goal/notes.ts';
import { addTodo, noteTodo } from '../../src/app/todo/todo.ts';
import { itemsToTry } from '../../src/core/goal/audit.ts';
import { auditGoal } from '../../src/core/goal/close.ts';
import { unverifiedInWords } from '../../src/core/goal/verdict.ts';
import { givenExample, givenGoal } from '../support/rules.js';

test("a Goal's note reaches every later packet, and the search finds notes wherever they are", async () => {
  const goal = givenExample();
  const one = goal.agent('one');
  await one.call(noteGoal, { text: 'Tests need TZ=UTC\r\n' });
  await expect(one.call(noteGoal, { text: ' ' })).toBeRefused('invalid_input');
  expect((await one.startTurn()).packet).toContain('- one: Tests need TZ=UTC');
  await one.call(noteTodo, { id: 'a', text: 'Dates are utc inside' });
  goal.wait('1m');
  await one.finishTurn({ done: true, summary: 'Prints UTC dates' });
  goal.wait('1m');
  await goal.person.call(answerGate, { id: 'g', choice: 'code', note: 'Also in UTC' });

  const found = async (...words) => (await one.call(searchNotes, { words })).notes.map(({ on, id }) => `${on} ${id}`);
  expect(await found('Utc')).toEqual(['gate g', 'todo a', 'todo a', 'goal ship']);
  expect([await found('inside', 'DATES'), await found('.*')]).toEqual([['todo a'], []]);
  expect(await one.call(searchNotes, { limit: 1 })).toMatchObject({ total: 4, notes: [{ on: 'gate' }] });
});

test('a dry run names what a plan adds, changes and no longer has, and writes nothing', async () => {
  const goal = givenExample();
  const { commits } = goal;
  const plan = { todos: [{ id: 'a', title: 'Other' }, { id: 'b' }, { id: 'e', title: 'New' }] };
  const preview = await goal.person.call(previewPlan, { plan });
  expect(preview).toMatchObject({ dry_run: true, applied: { added: 1, changed: 1 } });
  expect(preview.changes).toMatchObject([
    { action: 'change', id: 'a', fields: ['title'] },
    { action: 'add', id: 'e' },
  ]);
  expect(preview.not_in_plan.map(({ id }) => id)).toEqual(['c', 'd']);
  expect([goal.commits, goal.todo('a').title]).toEqual([commits, 'A']);
  const cycle = { todos: [{ id: 'a', depends_on: ['b'] }] };
  await expect(goal.person.call(previewPlan, { plan: cycle })).rejects.toThrow(/a.*b.*a/);
  expect(await goal.person.applyPlan(plan)).toMatchObject({
    applied: preview.applied,
    not_in_plan: preview.not_in_plan,
  });
});

describe('the audit', () => {
  const CODE = { branch: 'work', commit: 'c'.repeat(40), tree: 'f'.repeat(40) };
  const audit = (agent, report) => agent.write((tx, g) => auditGoal(tx, g, CODE, [], report));

  async function givenFinished(fields) {
    const goal = givenGoal({ acceptance: ['Prints JSON', 'Rejects XML', 'Is fast'], ...fields }).withTodo('a');
    const one = goal.agent('one');
    await one.takeTurn();
    return { goal, one };
  }

  test('the person is asked with the findings, the branch and the diff, and then nothing is tried again', async () => {
    const { goal, one } = await givenFinished();
    expect((await one.decision()).next_actor.action).toContain('loopx turn start');
    expect((await one.startTurn()).packet).toMatch(
      /1\. Prints JSON.*Try the request itself, and acceptance items 1, 2, 3,.*--met "1: /s,
    );
    const diff = { files: [{ path: 'a.js', added: 1, removed: 0 }], command: 'git diff x y', remote: 'origin' };
    const findings = [{ item: ' rejects xml', met: true, saw: 'exit 2' }];
    expect(await audit(one, { met: ['1: it printed {}'], findings, diff })).toMatchObject({
      code: 'acceptance_unconfirmed',
    });
    const [gate] = goal.gates();
    expect(gate.question).toMatch(
      /Met: it printed \{\}.*Met: exit 2.*Is fast\n {2}Not tried.*branch work.*a\.js.*git fetch origin work && git diff x y/s,
    );

    await goal.person.call(answerGate, { id: gate.id, choice: 'approve' });
    expect(goal.look((_, g) => itemsToTry(g))).toEqual([]);
    expect((await one.startTurn()).packet).toContain('nothing is left to try');
    expect(await audit(one)).toBeUndefined();
  });

  test('findings that are too long for the reason of a replan reach its packet whole', async () => {
    const { one } = await givenFinished();
    await audit(one, { unmet: [1, 2, 3].map((item) => `${item}: ${'output '.repeat(70)}end-${item}`) });
    const { packet } = await one.startTurn();
    for (const item of [1, 2, 3]) expect(packet).toContain(`end-${item}`);
  });

  test('the findings stay on the Goal', async () => {
    const { goal, one } = await givenFinished();
    await one.write((tx, g) => {
      return auditGoal(tx, g, CODE, [], { met: ['1: fine', '2: fine'] });
    });
    expect(goal.look((_, g) => g.goal.audit)).toMatchObject({
      by: 'one',
      commit: CODE.commit,
      findings: { length: 2 },
    });
    expect(goal.look((_, g) => unverifiedInWords(g))).toBe('the request and 1 of 3 acceptance items are not verified');
  });

  test.each([['9: no such item'], ['no number'], ['0: zero']])('the finding %j is refused', async (text) => {
    const { one } = await givenFinished();
    await expect(audit(one, { met: [text] })).toBeRefused('findings_invalid');
  });

  test.each([{}, { max_turns: 10 }])('an unmet item calls a replan, and the second one a Gate: %j', async (fields) => {
    const { goal, one } = await givenFinished(fields);
    const report = { met: ['1: fine', '2: seemed fine'], unmet: ['2: --format xml exits 0'] };
    expect(await audit(one, report)).toMatchObject({ code: 'audit_failed' });
    expect(goal.gates()).toEqual([]);
    expect((await one.startTurn()).packet).toMatch(/replan.*"Rejects XML" is not met.*xml exits 0/s);
    await one.call(addTodo, { title: 'Reject XML' });
    await one.finishTurn();
    await one.takeTurn();
    await audit(one, report);
    expect(await one.mode()).toBe('user_gate');
    const [gate] = goal.gates();
    expect(gate.question).toMatch(/failed 2 times.*xml exits 0/);
    await goal.person.call(answerGate, { id: gate.id, choice: 'reject' });
    expect(await one.mode()).toBe('goal_inactive');
    await goal.person.call(answerGate, { id: gate.id, choice: 'approve', replace: true });
    expect(await one.mode()).toBe('autonomous_replan');
  });
});
