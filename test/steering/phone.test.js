// What a phone is sent, and where its topic is kept. test/real/phone.test.js has the real server.
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { phoneAddress } from '../../src/app/phone/address.ts';
import { answerFor, messagesFor } from '../../src/app/phone/messages.ts';
import { redacted } from '../../src/core/secrets.ts';
import { noticesOf } from '../../src/core/wait/notices.ts';
import { answerGate, editGate } from '../../src/index.ts';
import { givenGoal } from '../support/rules.js';
import { world } from '../support/world.js';

const ADDRESS = { topic: 'a-topic-that-nobody-guesses' };
const SERVER = 'http://127.0.0.1:9';

const givenQuestion = (fields) =>
  givenGoal()
    .withTodo('a')
    .withGate('q', { blocks: ['a'], ...fields });
const messagesOf = (goal) => goal.look((tx, g) => messagesFor(ADDRESS, tx, g, noticesOf(g, tx.now)[0]));

test('a code stands for one answer to one wording, on one topic, while the Gate is open', async () => {
  const goal = givenQuestion();
  const meaning = (code, address = ADDRESS) => goal.look((_, g) => answerFor(address, g, code)?.choice);
  const codes = () => messagesOf(goal)[0].buttons.map(({ code }) => code);
  const [approve, reject] = codes();
  expect([meaning(approve), meaning(reject), meaning(''), meaning(approve, { topic: 'other' })]).toEqual([
    'approve',
    'reject',
    undefined,
    undefined,
  ]);
  await goal.person.call(editGate, { id: 'q', question: 'May we delete it all?' });
  expect(meaning(approve)).toBeUndefined();
  const [fresh] = codes();
  await goal.person.call(answerGate, { id: 'q', choice: 'reject' });
  expect(meaning(fresh)).toBeUndefined();
});

test('every answer gets a button, and a question that is cut short gets none', () => {
  const many = messagesOf(givenQuestion({ options: ['red', 'green', 'a colour that is long to say'] }));
  expect(many.map(({ buttons }) => buttons.length)).toEqual([3, 1]);
  expect(many[0].text).toContain('3. a colour that is long to say');
  const [long] = messagesOf(givenQuestion({ question: '語'.repeat(2000) }));
  expect([long.buttons, long.text]).toEqual([undefined, expect.stringContaining('loopx gate show q')]);
});

test('a topic is made up once for a clone, is private, and counts as a credential', () => {
  const { root } = world();
  const clone = (name, env) => ({ repo: { commonDir: join(root, name) }, options: { env: { HOME: root, ...env } } });
  const { topic, file } = phoneAddress(clone('one'), SERVER);
  for (const flag of [undefined, `${SERVER}/`]) expect(phoneAddress(clone('one'), flag).topic).toBe(topic);
  expect(phoneAddress(clone('two'), undefined)).toBeUndefined();
  if (process.platform !== 'win32') expect(statSync(file).mode & 0o077).toBe(0);
  expect(redacted(`${SERVER}/${topic}-answers`)).not.toContain(topic);

  for (const flag of ['', 'ftp://127.0.0.1', `${SERVER}/mine`])
    expect(() => phoneAddress(clone('one'), flag)).toThrow('--ntfy');
  expect(() => phoneAddress(clone('one', { LOOPX_NTFY_URL: `${SERVER}/short` }), undefined)).toThrow('20 to 56');
  expect(phoneAddress(clone('one', { LOOPX_NTFY_URL: `${SERVER}/${ADDRESS.topic}` })).topic).toBe(ADDRESS.topic);
  phoneAddress(clone('one'), 'off');
  expect(phoneAddress(clone('one'), undefined)).toBeUndefined();
});
