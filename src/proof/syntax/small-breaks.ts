/** The breaks that several languages share. */

import type { SyntaxNode } from '@lezer/common';
import { oneLine } from '../../core/text.ts';
import type { BreakKind, PossibleBreak, Read } from './language.ts';
import { ancestorsOf } from './nodes.ts';
import type { Span } from './text.ts';

/** What a function that was made to fail says. */
export const FAILURE = 'broken on purpose by loopx';

export const quoted = (code: string) => `\`${oneLine(code, 60)}\``;

export const replaced = (kind: BreakKind, node: SyntaxNode, text: string, change: string, span: Span = node) => [
  { kind, node, change, edit: { from: span.from, to: span.to, text } } satisfies PossibleBreak,
];

/** Each swap keeps the precedence. A comparison becomes its opposite, since `<` for `<=` often changes nothing. */
const OPERATORS = new Map(
  [
    ['===', '!=='],
    ['==', '!='],
    ['<', '>='],
    ['>', '<='],
    ['+', '-'],
    ['*', '/'],
    ['+=', '-='],
    ['*=', '/='],
    ['&&', '||'],
    ['and', 'or'],
  ].flatMap(([a = '', b = '']) => [[a, b] as const, [b, a] as const]),
);

/** Text cannot be subtracted or divided, and the error would say nothing about the test. */
const isText = (node: SyntaxNode | null): boolean =>
  !!node &&
  (/String$/.test(node.name) || (node.name === 'BinaryExpression' && /String$/.test(node.lastChild?.name ?? '')));

export function swappedOperator(node: SyntaxNode, read: Read): PossibleBreak[] {
  const { parent } = node;
  if (!parent || !/^(BinaryExpression|AssignmentExpression|UpdateStatement)$/.test(parent.name)) return [];
  const [sign, other] = [read(node), node.to - node.from <= 3 && OPERATORS.get(read(node))];
  if (!other || (/^[+*]/.test(sign) && (isText(node.prevSibling) || isText(node.nextSibling)))) return [];
  const change = `${quoted(sign)} changed to ${quoted(other)} in ${quoted(read(parent))}`;
  return replaced('operator', parent, ` ${other} `, change, node);
}

/** Whether a node is part of a loop that ends only when its own code says so. */
export function isInOpenLoop(node: SyntaxNode, isFunction: (node: SyntaxNode) => unknown): boolean {
  for (const inner of [node, ...ancestorsOf(node)]) {
    if (isFunction(inner)) return false;
    if (/^(WhileStatement|DoStatement|ForSpec|ForClause|WhileExpression|LoopExpression)$/.test(inner.name)) return true;
    if (inner.name === 'ForStatement' && isEndlessFor(inner)) return true;
  }
  return false;
}

/** A `for` that neither walks a collection nor has a step of its own. */
function isEndlessFor(loop: SyntaxNode): boolean {
  const clauses = loop.getChild('ForSpec') ?? loop.getChild('ForClause');
  if (clauses) return !/Expression|Statement|Assignment/.test(clauses.childBefore(clauses.to - 1)?.name ?? '');
  return !['ForOfSpec', 'ForInSpec', 'RangeClause', 'in'].some((name) => loop.getChild(name));
}
