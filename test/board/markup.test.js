// Code and logs as markup, and the numbers of lines. None of this needs git.
import { structuredPatch } from 'diff';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { withColours } from '../../src/board/code/colours.ts';
import { logMarkup } from '../../src/board/log-markup.ts';
import { questionText } from '../../src/board/views/gates.ts';
import { lineAfter } from '../../src/core/proof/line-numbers.ts';
import { MARKUP } from '../people/story.js';
import { wordsOf } from './served.js';

test('a line keeps its mark wherever later work moves it, and loses it if that work changes it', () => {
  const edit = fc.record({ isKept: fc.boolean(), addedBefore: fc.nat(2) });
  const holds = fc.property(fc.array(edit, { minLength: 1, maxLength: 12 }), (edits) => {
    const old = edits.map((_, n) => `old ${n}\n`);
    const now = edits.flatMap(({ isKept, addedBefore }, n) => [
      ...Array(addedBefore).fill('new\n'),
      ...(isKept ? [old[n]] : []),
    ]);
    const { hunks } = structuredPatch('', '', old.join(''), now.join(''), '', '', { context: 0 });
    expect(old.map((_, n) => lineAfter(hunks, n + 1))).toEqual(old.map((line) => now.indexOf(line) + 1 || undefined));
  });
  fc.assert(holds, { seed: 1 });
});

test.each(['a.js', 'page.html', 'a.py', 'README.md', 'no-ending', 'constructor', 'a.__proto__'])(
  'markup in %s stays text',
  (path) => {
    const [[line]] = withColours(path, [[MARKUP]]);
    expect(line.text.replace(/<span class="[\w -]+">|<\/span>/g, '')).not.toMatch(/[<>]/);
    expect(wordsOf(`<code>${line.text}</code>`).trim()).toBe(MARKUP);
  },
);

test('a comment has its colour on each of its lines', () => {
  const [lines] = withColours('src/a.go', [['/* one', 'two */ return']]);
  expect(lines.map(({ text }) => text)).toEqual([
    '<span class="hljs-comment">/* one</span>',
    '<span class="hljs-comment">two */</span> <span class="hljs-keyword">return</span>',
  ]);
});

test('a log has the colours and the last words that a terminal would show, and no credential', () => {
  const token = `ghp_${'a1B2'.repeat(9)}`;
  expect(logMarkup('\x1b[1;31mFAIL\x1b[0m <b>\r\n10%\r\x1b[2K100%\n\x1b]0;title\x07\x1b[?25ldone').text).toBe(
    '<span class="ansi-red ansi-bold">FAIL</span> &#60;b&#62;\n100%\ndone',
  );
  for (const line of [token, `${token.slice(0, 9)}\x1b[1m${token.slice(9)}`])
    expect(logMarkup(`${line}\n`).text).toBe('[redacted]\n');
});

test("a host's events are put into words, with the events behind them", () => {
  const content = [
    { type: 'text', text: 'I will run the <tests>.' },
    { type: 'tool_use', name: 'Bash', input: { command: 'npm test' } },
  ];
  const events = [{ type: 'system' }, { type: 'user' }, { type: 'assistant', message: { content } }];
  const { text } = logMarkup(events.map((event) => `${JSON.stringify({ ...event, session_id: 's' })}\n`).join(''));
  expect([...text.matchAll(/<summary>(.*?)<\/summary>/gs)].map(([, words]) => wordsOf(words).trim())).toEqual([
    '2 events',
    'I will run the <tests>. > Bash: npm test',
  ]);
  expect(wordsOf(text)).toContain(JSON.stringify(content));
});

test('the diff in a question is laid out as one', () => {
  const { text } = questionText(
    'May it?\nIt says bye.\n\ndiff --git a/t b/t\n--- a/t\n+++ b/t\n@@ -1 +1 @@\n--- x\n+true',
  );
  expect(text).toMatch(/"question text">May it\?<.*It says bye.*"removed">--- x<.*"added">\+true</s);
});
