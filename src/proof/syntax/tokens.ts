/** A syntax tree as a flat list that two texts share exactly when they differ only in comments and formatting. */

import type { SyntaxNode } from '@lezer/common';
import type { Role } from './language.ts';
import { walk } from './nodes.ts';
import type { Source } from './source.ts';
import type { Span } from './text.ts';

export interface Token extends Span {
  text: string;
  role: Role;
  node: SyntaxNode;
}

/** Nodes in which white space counts. */
const QUOTED = /^(String|RawString|FormatString|TemplateString|RegExp|Rune|Char|JSXText|JSXAttributeValue)$/;

/** A line break or an indent may be all that ends these, so each gets a token for its end. */
const STATEMENT = /(Statement|Declaration|Decl|^Body|^Assignment|^(Var|Const)Spec)$/;
const END = '\n';

/** In `(a,)` and `x[a,]` the comma makes a tuple, and in `[a,,]` it makes a hole. */
function isOptionalComma(comma: SyntaxNode): boolean {
  let next = comma.nextSibling;
  while (next?.name.endsWith('Comment')) next = next.nextSibling;
  if (!next || !/^[)\]}>]$/.test(next.name) || /^[[,]$/.test(comma.prevSibling?.name ?? '')) return false;
  return !/^(Tuple|Subscript|Member)/.test(comma.parent?.name ?? '') || comma.parent?.getChildren(',').length !== 1;
}

/** The tokens in a node, without those that are only layout. */
export function tokensOf({ language, text, read, root }: Source, within = root): Token[] {
  const tokens: Token[] = [];
  const open: { node: SyntaxNode; role: Role }[] = [];
  let at = within.from;

  /** A grammar leaves some keywords and signs out of its tree, so they are read from between the nodes. */
  function readUpTo(offset: number) {
    const parent = open.at(-1);
    if (parent && offset > at)
      for (const { 0: word, index } of text.slice(at, offset).matchAll(/[\w$]+|[^\s\\]/g))
        tokens.push({ ...parent, from: at + index, to: at + index + word.length, text: word });
    at = Math.max(at, offset);
  }

  function enter(node: SyntaxNode) {
    readUpTo(node.from);
    const around = open.at(-1)?.role ?? 'code';
    const own = node.name === ',' && isOptionalComma(node) ? 'layout' : language.roleOf(node, read);
    const role = own === 'layout' || around === 'code' ? (own ?? around) : around;
    if (role !== 'layout' && node.firstChild && !QUOTED.test(node.name)) return open.push({ node, role });
    const spelled = role === 'layout' ? '' : (language.spelling?.(node, read(node)) ?? read(node));
    if (spelled) tokens.push({ node, role, from: node.from, to: node.to, text: spelled });
    at = Math.max(at, node.to);
    return false;
  }

  function leave(node: SyntaxNode) {
    readUpTo(node.to);
    const [closed, last] = [open.pop(), tokens.at(-1)];
    if (closed && last && last.to > node.from && STATEMENT.test(node.name))
      tokens.push({ ...closed, from: last.to - 1, to: last.to, text: END });
  }

  walk(within, enter, leave);
  return tokens;
}

export const codeIn = (tokens: Token[]) => tokens.filter(({ role }) => role === 'code');

export const areSame = (a: Token[], b: Token[]) =>
  a.length === b.length && a.every(({ text }, index) => text === b[index]?.text);
