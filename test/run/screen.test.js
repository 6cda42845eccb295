import { PassThrough } from 'node:stream';
import { setImmediate } from 'node:timers/promises';
import { stripVTControlCharacters } from 'node:util';
import stringWidth from 'string-width';
import { expect, onTestFinished, test } from 'vitest';
import { RunScreen } from '../../src/cli/run/screen.ts';
import { clip } from '../../src/core/text.ts';
import { table } from '../../src/render/layout.ts';
import { clipToWidth } from '../../src/render/width.ts';

const NOW = '2030-01-01T00:05:00.000Z';
const plain = new Proxy({}, { get: () => (text) => text });
const [LEFT, HOME, CTRL_W] = ['\x1b[D', '\x1b[H', '\x17'];
const pasted = (text) => `\x1b[200~${text}\x1b[201~`;
const CHARACTERS = ['語', 'e\u0301', '👩‍👩‍👧', '🇯🇵', '👍🏽', '\u1112\u1161\u11ab', 'ｱ', '○', 'x'];
const COLOUR = { goal_id: 'ship', id: 'g', question: 'Which colour?', choices: ['red', 'blue'] };

/** A screen on a terminal, over a run with one busy job, one idle job and some Gates. */
function terminal({
  size = { columns: 80, rows: 24 },
  line = 'npm test\x1b[2J',
  gates = [COLOUR],
  isInForeground = true,
} = {}) {
  const writes = [];
  const answers = [];
  const keyboard = Object.assign(new PassThrough(), { setRawMode: (isRaw) => Object.assign(keyboard, { isRaw }) });
  const io = { env: {}, screen: () => size, err: (text) => writes.push(text), keyboard: () => keyboard };
  const turn = { agent: 'job-2', todo: 'a', started_at: '2030-01-01T00:00:00.000Z', cost_usd: 1.5, line };
  const view = {
    now: NOW,
    jobs: [{ number: 1, turn }, { number: 2 }],
    landing: [{ what: 'b, c' }],
    goals: [
      { goal_id: 'ship', counts: { done: 1, claimed: 1, in_review: 2 }, waiting_on: [{ kind: 'gate', id: 'g' }] },
    ],
    gates,
  };
  const screen = new RunScreen({ io, paint: plain }, () => NOW);
  const take = async (answer) => answers.push(answer);
  screen.start({ view: () => view, answer: take, steer: take }, () => isInForeground);
  onTestFinished(() => screen.stop());
  screen.show({ kind: 'notice', text: 'Started' });
  return {
    screen,
    keyboard,
    answers,
    shown: () => writes.join(''),
    liveRows: () => stripVTControlCharacters(writes.at(-1)).replaceAll('\r', '').split('\n').filter(Boolean),
    async type(keys) {
      keyboard.write(keys);
      await setImmediate();
      await setImmediate();
    },
  };
}

test("the live view has a row for each job, and an agent's line cannot steer the terminal", () => {
  const shown = terminal().shown();
  expect(shown).toMatch(/job-2 +a +5m +\$1\.50 +npm test.\[2J\nidle\nlanding +b, c\n/);
  expect(shown).toContain('ship: 1 of 4 done, waits for an answer to Gate "g"');
  expect(shown).not.toContain('\x1b[2J');
});

test('the live view fits the terminal at every size, and ends with what is being typed', async () => {
  const size = { columns: 80, rows: 6 };
  const made = terminal({ size, line: CHARACTERS.join('').repeat(20) });
  await made.type('2 日本語のメモ');
  for (size.columns of [3, 8, 31, 32, 120]) {
    made.screen.show({ kind: 'notice', text: 'Resized' });
    const rows = made.liveRows();
    expect(rows.filter((row) => stringWidth(row) >= size.columns)).toEqual([]);
    expect(rows.length).toBeLessThan(size.rows);
    expect(rows.join('')).toContain('のメモ');
  }
});

test('a Gate is answered once, and a line that is no choice answers nothing and can be corrected', async () => {
  const made = terminal({ gates: [COLOUR, { ...COLOUR, id: 'unseen' }] });
  expect(made.shown()).toContain('Gate g: Which colour?\n  1. red\n  2. blue');
  await made.type('darker\r');
  expect(made.answers).toEqual([]);
  await made.type(`${HOME}1\x7f2 \r1\r`);
  expect(made.answers).toEqual([{ goal_id: 'ship', id: 'g', choice: 'blue', note: 'darker' }]);
});

test('a Gate that can be redirected has one more choice, whose text is what to do instead', async () => {
  const made = terminal({ gates: [{ ...COLOUR, takes_instead: true }] });
  await made.type('3 Use green\r');
  expect(made.answers).toEqual([{ goal_id: 'ship', id: 'g', choice: 'reject', instead: 'Use green' }]);
  expect(terminal().shown()).not.toContain('instead');
});

test('a line that starts with "steer" is a request, and a question that comes meanwhile neither takes nor clears it', async () => {
  const gates = [];
  const made = terminal({ gates });
  await made.type('1\r\x15Steer: use');
  gates.push(COLOUR);
  made.screen.show({ kind: 'notice', text: 'Asked' });
  await made.type(' JSON\r');
  expect(made.answers).toEqual([{ goal_id: 'ship', text: 'use JSON' }]);
});

test('a run in the background leaves the keyboard alone', () => {
  expect(terminal({ gates: [], isInForeground: false }).keyboard.isRaw).toBeUndefined();
});

test('a note can be edited, and pasted lines neither send it nor steer the terminal', async () => {
  const made = terminal();
  await made.type(`\x041 wrong${CTRL_W}ad${LEFT}n\x05 ${pasted('one\rtwo\x07\x1b[2J')}`);
  expect(made.answers).toEqual([]);
  await made.type('\r');
  expect(made.answers).toMatchObject([{ choice: 'red', note: 'and one two\ufffd' }]);
  expect(made.shown()).not.toContain('\x1b[2J');
});

test('Ctrl-C at a question is a signal, and stopping gives the terminal back', async () => {
  const made = terminal();
  const signals = [];
  process.once('SIGINT', (signal) => signals.push(signal));
  await made.type('\x03');
  expect([signals, made.keyboard.isRaw]).toEqual([['SIGINT'], true]);
  made.screen.stop();
  expect(made.keyboard.isRaw).toBe(false);
  expect(made.shown().endsWith('\x1b[?2004l\x1b[?25h')).toBe(true);
});

test('the columns of a table line up whatever the script', () => {
  const lines = table(CHARACTERS.map((character) => [character.repeat(3), '|'])).split('\n');
  expect(lines.map((line) => stringWidth(line))).toEqual(CHARACTERS.map(() => 9));
});

test.each(CHARACTERS)('clipping never splits %s', (character) => {
  const text = character.repeat(30);
  for (let most = 1; most < 20; most++) {
    const whole = (size) => `${character.repeat(Math.floor((most - 1) / size))}…`;
    expect(clip(text, most)).toBe(whole(character.length));
    expect(clipToWidth(text, most)).toBe(whole(stringWidth(character)));
  }
});
