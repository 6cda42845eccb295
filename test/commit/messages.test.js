import { expect, test } from 'vitest';
import { agentsMessage } from '../../src/core/landing/agent-message.ts';
import { messageForms, messageText, parseMessage } from '../../src/core/landing/message-forms.ts';

const author = { name: 'Ann', email: 'ann@example.com' };
const SIGNOFF = 'Signed-off-by: Ann <ann@example.com>';
const formsOf = (text, commit, isAgents) => messageForms(parseMessage(text), { commit, author }, isAgents);
const kept = (...said) => messageText(agentsMessage(said, ['Loopx-Todo: a']));

test("loopx's own message is offered plain, then conventional, and only then with a sign-off", () => {
  expect(formsOf('Configure loopx.\n\nWhy.\n\nLoopx-Goal: g\n')).toEqual([
    'Configure loopx.\n\nWhy.\n\nLoopx-Goal: g\n',
    'chore: configure loopx\n\nWhy.\n\nLoopx-Goal: g\n',
    `Configure loopx.\n\nWhy.\n\nLoopx-Goal: g\n${SIGNOFF}\n`,
    `chore: configure loopx\n\nWhy.\n\nLoopx-Goal: g\n${SIGNOFF}\n`,
  ]);
});

test('the conventional form has no long line, and loses no word of the body', () => {
  const body = 'many words '.repeat(40).trim();
  const [, form] = formsOf(`${'A long title '.repeat(12)}\n\n${body}`);
  expect(Math.max(...form.split('\n').map((line) => line.length))).toBeLessThanOrEqual(72);
  expect(parseMessage(form).body.replaceAll('\n', ' ')).toBe(body);
});

test.each([
  ['PROJ-7', 'Add it', 'PROJ-7 Add it'],
  ['PROJ-7 ', 'PROJ-7 Add it', 'PROJ-7 Add it'],
  ['chore(agent):', 'Add it', 'chore(agent): add it'],
  ['chore:', 'feat(api)!: add it', 'feat(api)!: add it'],
])('with the prefix %j, %j becomes %j, signed off once', (prefix, subject, written) => {
  for (const text of [subject, `${subject}\n\n${SIGNOFF}`])
    expect(formsOf(text, { prefix, signoff: true }, true)).toEqual([`${written}\n\n${SIGNOFF}\n`]);
});

test("an agent's message keeps its words and trailers, and can neither forge ours nor skip CI", () => {
  const bot = 'Co-authored-by: bot <1+bot[bot]@example.com>';
  expect(kept(`feat: use @scope/package [skip ci]\n\nWhy.\n\n${SIGNOFF}\n${bot}\nLoopx-Todo: b\nFixes: #3\n`)).toBe(
    `feat: use @scope/package (skip ci)\n\nWhy.\n\nLoopx-Todo: a\n${bot}\nFixes: (#3)\n${SIGNOFF}\n`,
  );
});

test('of several commits, the one that matters most to a release gives the subject', () => {
  expect(
    kept(`test: try it\n\n${SIGNOFF}`, "Merge branch 'main'", `feat: add it\n\nWhy.\n\n${SIGNOFF}`, 'fixup! x'),
  ).toBe(`feat: add it\n\nWhy.\n\ntest: try it\n\nLoopx-Todo: a\n${SIGNOFF}\n`);
  expect(agentsMessage(["Merge branch 'main'", ''], [])).toBeUndefined();
});
