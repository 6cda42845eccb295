import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { parseCommands, takePhrase, VERBS } from '../../src/forge/comments/grammar.ts';

const QUESTION = ['Reply with one of:', '', '/loopx answer g error_code', '/loopx answer g code', '/loopx reject g'];
const quoted = QUESTION.map((line) => `> ${line}`).join('\n');
const bare = QUESTION.join('\n');
const seeded = { seed: 3, numRuns: 500 };

describe('one answer, as people type it', () => {
  it.each([
    ['plain', '/loopx answer code'],
    ['another case', '/LoopX ANSWER code'],
    ['spaces and tabs', '  /loopx \t answer   code  '],
    ['CRLF', 'Thanks.\r\n\r\n/loopx answer code\r\n'],
    ['a byte-order mark and hard spaces', '\ufeff/loopx\u00a0answer\u00a0code'],
    ['colons', '/loopx: answer: code'],
    ['backticks', '`/loopx answer code`'],
    ['backticks and a full stop', '`/loopx answer code`.'],
    ['three backticks on one line', '```/loopx answer code```'],
    ['bold', '**/loopx answer code**'],
    ['below a quotation', `${quoted}\n\n/loopx answer code`],
    ['below a code block', '```\n/loopx reject\n```\n/loopx answer code'],
    [
      'Gmail',
      `/loopx answer code\n\nOn Fri, 3 Jul 2026 at 10:02, github-actions[bot] <\n***@***.***> wrote:\n\n${quoted}`,
    ],
    ['iPhone Mail', `/loopx answer code\n\nSent from my iPhone\n\n${quoted}`],
    [
      'a German client',
      `/loopx answer code\n\nAm 03.07.2026 um 10:02 schrieb github-actions[bot] ***@***.***>:\n${bare}`,
    ],
    ['Outlook', `/loopx answer code\r\n\r\n________________________________\r\nFrom: github-actions\r\n${bare}`],
    ['Outlook without a rule', `/loopx answer code\n\nFrom: github-actions[bot] ***@***.***>\nSent: Friday\n${bare}`],
    ['an older client', `/loopx answer code\n-----Original Message-----\n${bare}`],
    ['a signature', '/loopx answer code\n-- \nThe maintainer'],
  ])('%s', (_how, body) => {
    expect(parseCommands(body)).toEqual([{ verb: 'answer', text: 'code' }]);
  });
});

it.each([
  ['a quotation', '> /loopx approve'],
  ['a code block among prose', 'Like this:\n```\n/loopx approve\n```'],
  ['a code block in a list', 'Steps:\n- ```\n  /loopx approve\n  ```'],
  ['a longer fence around a shorter', 'See\n````\n```\n/loopx approve\n```\n````'],
  ['an unclosed block', 'See\n~~~\n/loopx approve'],
  ['an indented block', 'See\n\n    /loopx approve'],
  ['an HTML comment', '<!--\n/loopx approve\n-->'],
  ['an HTML block', 'See\n<pre>\n/loopx approve\n</pre>'],
  ['a code span in a sentence', 'You can write `/loopx approve` here.'],
  ['a path', '/loopx/state is a branch'],
  ['another bot', '/loopxy approve'],
])('there is no command in %s', (_where, body) => {
  expect(parseCommands(body)).toEqual([]);
});

it.each([
  'LGTM /loopx approve',
  '```\n/loopx answer code\n```',
  '    /loopx reject',
  '`/loopx approve` is what I would say',
])('%j is not taken, but is noticed', (body) => expect(parseCommands(body)).toEqual([{ verb: 'misplaced', text: '' }]));

it('keeps a note of several lines, and several commands apart', () => {
  expect(parseCommands('/loopx answer a code since\nclients use it\n\n/loopx pause.\n/loopx aprove\n/loopx')).toEqual([
    { verb: 'answer', text: 'a code since\nclients use it' },
    { verb: 'pause', text: '' },
    { verb: 'unknown', text: 'aprove' },
    { verb: 'help', text: '' },
  ]);
});

it.each([
  ['CODE.', 'code', ''],
  ['`code`, because it is short', 'code', 'because it is short'],
  ['“code” - shorter', 'code', 'shorter'],
  ['code  name please', 'code name', 'please'],
  ['c++!', 'c++', ''],
  ['Id', 'Id', ''],
  ['ID', 'ID', ''],
  ['cafe\u0301', 'café', ''],
  ['codes', undefined, undefined],
  ['code.name', undefined, undefined],
  ['code?', undefined, undefined],
  ['not code', undefined, undefined],
])('%j chooses %j', (typed, phrase, rest) => {
  const found = takePhrase(typed, ['code', 'code name', 'c++', 'ID', 'Id', 'café']);
  expect([found?.phrase, found?.rest]).toEqual([phrase, rest]);
});

describe('fuzz', () => {
  const pieces = [
    '/loopx',
    '/LOOPX ',
    ...VERBS,
    ' ',
    '    ',
    '\n',
    '\r\n',
    '\r',
    '`',
    '```',
    '~~~',
    '>',
    '<!--',
    '-->',
    '<pre>',
    '**',
  ];
  const piece = fc.oneof(
    { weight: 5, arbitrary: fc.constantFrom(...pieces) },
    fc.string({ unit: 'binary', maxLength: 4 }),
  );
  const noise = fc.array(piece, { maxLength: 40, size: 'max' }).map((parts) => parts.join(''));
  const taken = (body) => parseCommands(body).filter(({ verb }) => verb !== 'misplaced');

  it('line endings change nothing', () => {
    const same = (body) => {
      expect(parseCommands(body.replace(/\r\n?|\n/g, '\r\n'))).toEqual(parseCommands(body));
    };
    fc.assert(fc.property(noise, same), seeded);
  });

  it('nothing that is quoted or fenced is a command', () => {
    fc.assert(
      fc.property(noise, (body) => {
        expect(taken(`> ${body.split(/\r\n?|\n/).join('\n> ')}`)).toEqual([]);
        expect(taken(`${'`'.repeat(200)}\n${body}\n${'`'.repeat(200)}`)).toEqual([]);
      }),
      seeded,
    );
  });

  it('nothing that follows a command changes its verb', () => {
    const kept = (verb, tail) => {
      expect(parseCommands(`/loopx ${verb}\n${tail}`)[0].verb).toBe(verb);
    };
    fc.assert(fc.property(fc.constantFrom(...VERBS), noise, kept), seeded);
  });

  it('any option can be chosen by typing it', () => {
    const option = fc.string({ unit: 'grapheme', minLength: 1 }).filter((text) => text === text.trim());
    const chosen = (text) => {
      expect(takePhrase(`${text} why`, [text])).toEqual({ phrase: text, rest: 'why' });
    };
    fc.assert(fc.property(option, chosen), seeded);
  });
});
