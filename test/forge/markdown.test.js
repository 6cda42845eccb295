import fc from 'fast-check';
import { expect, it } from 'vitest';
import { parseCommands } from '../../src/forge/comments/grammar.ts';
import { block, code, graph, link, paragraphs, quote, text } from '../../src/render/markdown.ts';

const pieces = [
  '@owner',
  '&#64;',
  '#12',
  'GH-3',
  '/loopx approve',
  '\n',
  '\r',
  '`',
  '```',
  '<!-- loopx:',
  '-->',
  '"]',
  '%%',
  '\\',
  '[a](b)',
  ' ',
];
const hostile = fc
  .array(fc.oneof(fc.constantFrom(...pieces), fc.string({ unit: 'binary', maxLength: 3 })))
  .map((all) => all.join(''));
const holds = (check) => fc.assert(fc.property(hostile, check), { seed: 5, numRuns: 500 });

it.each([
  ['response.error_code is 5/6 done', 'response.error_code is 5/6 done'],
  ['ping @owner, fixes #12', 'ping @&#8203;owner, fixes #&#8203;12'],
  ['<img src=x> & [a](b)', '&lt;img src=x&gt; &amp; \\[a\\](b)'],
  ['# _big_\n\n1. one', '\\# \\_big\\_ 1. one'],
  ['Fixes: https://github.com/o/r/issues/7', 'Fixes&#8203;: https://github.com/o/r/issues/7'],
  ['Call `is<T>(a_)` (`b`)', 'Call `is<T>(a_)` (`b`)'],
  ['`@scope/name` or `fixes #1`', '`@\u200bscope/name` or `fixes #\u200b1`'],
  ['https://example.org/`<b>`', 'https://example.org/\\`&lt;b&gt;\\`'],
  ['`a|b`', '\\`a\\|b\\`'],
  ['`/loopx merge`', '\\`/&#8203;loopx merge\\`'],
  ['/deploy now', '/&#8203;deploy now'],
  ['\u001b[31mred\u001b[0m', 'red'],
])('%j stays text', (given, shown) => expect(text(given)).toBe(shown));

it('text mentions nobody, refers to nothing, opens no markup and issues no command', () =>
  holds((given) => {
    const shown = text(given);
    expect(shown.replace(/[@#]?&#8203;|[@#]\u200b/g, ' ')).not.toMatch(/@|#\d/);
    expect(shown.replace(/\\.|`[^`]+`|[@#]&#8203;|&#8203;/g, ' ')).not.toMatch(/[@<>`[\]\n\r]|#\d/);
    expect(parseCommands(shown)).toEqual([]);
  }));

it('a quotation keeps a code block with its indentation, and closes one that it cuts short', () => {
  const asked = 'Like this?\r\n\r\n```js\r\nif (a < b) {\r\n\r\n  use("@x/y")\r\n}\r\n```\r\n<b>Or not?';
  expect(quote(asked)).toBe(
    '> Like this?\n> ```\n> if (a < b) {\n> \n>   use("@\u200bx/y")\n> }\n> ```\n> &lt;b&gt;Or not?',
  );
  expect(quote(asked, 2)).toBe('> Like this?\n> ```\n> if (a < b) {\n> ```\n> …');
});

it('no line leaves a quotation, and none of it mentions anybody', () =>
  holds((given) => {
    const shown = quote(`\`\`\`\n${given}\n\`\`\`\n${given}`);
    expect(shown.split(/[\r\n]/).filter((line) => !line.startsWith('> '))).toEqual([]);
    expect(shown).not.toMatch(/@(?!\u200b|&#8203;)/);
  }));

it('code cannot be closed from inside', () =>
  holds((given) => {
    const [fence] = /^`+/.exec(code(`x${given}`));
    expect(code(`x${given}`).split(fence)).toHaveLength(3);
    expect(parseCommands(`Reply:\n${block([given, '/loopx approve'])}`)).toEqual([]);
  }));

it('a graph has one line for each node and arrow, with nothing but words and entity codes in a label', () =>
  holds((label) => {
    const nodes = [
      { id: 'end', label, after: [] },
      { id: 'g', label, gate: true, after: ['end', 'absent'] },
    ];
    const shape = graph(nodes).replace(/"([\p{L}\p{N} ,.?()…-]|#\d+;)*"/gu, 'L');
    expect(shape).toBe('```mermaid\nflowchart LR\n  n0[L]\n  n1{{L}}\n  n0 --> n1\n```');
  }));

it('links only to the web, and no address can end its link', () => {
  expect(link('log', 'javascript:alert(1)')).toBe('log');
  expect(link('log', 'https://ci.example/a)@owner')).toBe('[log](https://ci.example/a%29%40owner)');
});

it('leaves out a paragraph that would pass the size limit, and keeps the rest', () => {
  expect(paragraphs('first', block(['x'.repeat(70_000)]), false, 'last')).toBe(
    'first\n\n(Too long to show here.)\n\nlast',
  );
});

it("a label cannot pass for Mermaid's direction statement", () => {
  expect(graph([{ id: 'a', label: 'Set direction TB', after: [] }])).toContain('"Set direction#32;TB"');
});
