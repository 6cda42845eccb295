/** Tests as node:test, vitest, jest, mocha and tape declare them: a call with a title and a function. */

import type { SyntaxNode } from '@lezer/common';
import type { Declared, Read } from '../language.ts';
import { itemsOf } from '../nodes.ts';

const TEST = /^[xf]?(test|it|specify|tape)$/;
const GROUP = /^[xf]?(describe|suite|context)$/;
const MODIFIER = /^(only|skip|todo|each|for|concurrent|sequential|serial|shuffle|fails|failing|skipIf|runIf)$/;

/** `test.skip.each(rows)` has the words test, skip and each, and the argument `rows`. */
function chainOf(callee: SyntaxNode | null, read: Read) {
  const words: string[] = [];
  const tables: SyntaxNode[] = [];
  let link = callee;
  for (; link?.firstChild && link.lastChild && words.length + tables.length < 8; link = link.firstChild)
    if (link.name === 'MemberExpression') words.unshift(read(link.lastChild));
    else tables.unshift(link.lastChild);
  return { words: link?.name === 'VariableName' ? [read(link), ...words] : [], tables };
}

const ESCAPES: Record<string, string> = { n: '\n', r: '\r', t: '\t', '\n': '' };

const unquoted = (literal: string) =>
  literal
    .slice(1, -1)
    .replace(/\\(?:u\{([\da-f]{1,5})\}|u([\da-f]{4})|x([\da-f]{2})|(.))/gis, (_, a, b, c, sign) =>
      sign ? (ESCAPES[sign] ?? sign) : String.fromCodePoint(Number.parseInt(a ?? b ?? c, 16)),
    );

const isFunction = ({ name }: SyntaxNode) => name === 'ArrowFunction' || name === 'FunctionExpression';

export function declaredBy(node: SyntaxNode, read: Read): Declared | undefined {
  if (node.name !== 'CallExpression') return undefined;
  const { words, tables } = chainOf(node.firstChild, read);
  const at = words.findLastIndex((word) => !MODIFIER.test(word));
  const [word = '', marks] = [words[at], words.slice(at + 1)];
  if (at > 1 || !(TEST.test(word) || GROUP.test(word))) return undefined;
  const [title, ...rest] = itemsOf(node.getChild('ArgList'));
  const isChained = node.parent?.name === 'CallExpression';
  // `t.test(title, fn)` is a subtest, and `pattern.test(text)` is none.
  if (!title || isChained || (at === 1 && !rest.some(isFunction))) return undefined;
  const isPlain = title.name === 'String' || (title.name === 'TemplateString' && !title.getChild('Interpolation'));
  if (!isPlain && !isFunction(title) && rest.length === 0) return undefined;
  const options = rest.find(({ name }) => name === 'ObjectExpression');
  const run = [title, ...rest].findLast(isFunction);
  const body = run ? [run.lastChild ?? run] : rest.filter((argument) => argument !== options);
  const hasRows = marks.includes('each') || marks.includes('for');
  return {
    name: isPlain ? unquoted(read(title)) : read(isFunction(title) ? title.getChild('VariableDefinition') : title),
    body: TEST.test(word) ? [...(hasRows ? tables : []), ...body] : undefined,
    generated: !isPlain || hasRows,
    skipped:
      word.startsWith('x') ||
      marks.includes('skip') ||
      marks.includes('todo') ||
      body.length === 0 ||
      /\b(skip|todo)\s*:\s*(true|['"`])/.test(read(options)),
  };
}
