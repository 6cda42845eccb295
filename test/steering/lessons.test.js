import { expect, test } from 'vitest';
import { createGoal } from '../../src/core/goal/edit.ts';
import { handOverOf } from '../../src/core/hand-over/hand-over.ts';
import { recordLessons, withLessons } from '../../src/core/steering/lessons.ts';
import { answerGate, noteGoal, steerGoal } from '../../src/index.ts';
import { givenGoal } from '../support/rules.js';
import { givenFinishedGoal } from './support.js';

const HEADING = '## Lessons from earlier work';

test.each([
  ['', `${HEADING}\n\n- Use UTC\n`],
  ['# Rules', `# Rules\n\n${HEADING}\n\n- Use UTC\n`],
  ['\ufeff# Rules\r\n', `\ufeff# Rules\r\n\r\n${HEADING}\r\n\r\n- Use UTC\r\n`],
  [`${HEADING}\n`, `${HEADING}\n\n- Use UTC\n`],
  [`# A\n\n${HEADING}\n\n- Old\n\n## Style\n`, `# A\n\n${HEADING}\n\n- Old\n- Use UTC\n\n## Style\n`],
  [`${HEADING}\r\n\r\n- Use UTC\r\n`, `${HEADING}\r\n\r\n- Use UTC\r\n`],
])('a lesson is added once, and the rest of %j stays', (before, after) => {
  expect(withLessons(before, ['Use UTC', 'Use UTC'])).toBe(after);
});

test.each([
  ['a <!-- hidden --> b', 'a \\<!-- hidden --> b'],
  ['See @notes/private.md or a@b.c', 'See `@notes/private.md` or a@b.c'],
  ['Run `a < @b` first', 'Run `a < @b` first'],
  ['# One\n\n## Two', '\\# One ## Two'],
  ['[x]: hidden ` y', '\\[x]: hidden \\` y'],
])('the lesson %j stays one visible line of text', (lesson, line) => {
  expect(withLessons('', [lesson])).toBe(`${HEADING}\n\n- ${line}\n`);
});

test('a standing lesson after the hand-over has it made anew, and a long one is refused', async () => {
  const goal = givenFinishedGoal();
  goal.audit();
  await expect(goal.person.call(noteGoal, { text: 'x'.repeat(501), standing: true })).toBeRefused('invalid_input');
  await goal.person.call(noteGoal, { text: 'Use UTC', standing: true });
  expect(goal.waits()).toEqual(['audit']);
});

test('the hand-over tells of the lessons that the merge would accept', async () => {
  const goal = givenFinishedGoal();
  await goal.person.call(noteGoal, { text: 'Use UTC', standing: true });
  goal.runner((tx, g) => recordLessons(tx, g, ['Use UTC'], 'AGENTS.md'));
  goal.audit();
  const { lines } = goal.look(handOverOf).sections.find(({ name }) => name === 'read_first');
  expect(lines).toEqual(["1 lesson for later agents, in the project's instructions"]);
});

test('a second Goal knows the decisions of the first, and the standing lessons that are in no file', async () => {
  const first = givenGoal().withGate('q', { question: 'Which database?', options: ['sqlite'], blocks_goal: true });
  await first.person.call(answerGate, { id: 'q', choice: 'sqlite' });
  await first.person.call(steerGoal, { text: 'No new dependencies' });
  await first.person.call(noteGoal, { text: 'Use UTC', standing: true });
  await first.person.call(noteGoal, { text: 'Only for now' });
  first.given((tx, g) => {
    Object.assign(g.goal, { status: 'closed', outcome: 'achieved' });
    createGoal(tx, { id: 'second', objective: 'More' });
  });
  first.id = 'second';
  const { packet } = await first.agent('planner').startTurn();
  for (const words of ['Use UTC', 'Which database? Answer: sqlite', 'No new dependencies'])
    expect(packet).toContain(words);
  expect(packet).not.toContain('Only for now');
});
