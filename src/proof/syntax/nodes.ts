/** Ways to move about a syntax tree. */

import type { SyntaxNode } from '@lezer/common';

export const isComment = (node: SyntaxNode) => node.name.endsWith('Comment');

/** The children of a node, without its comments. */
export function childrenOf(node: SyntaxNode | null | undefined): SyntaxNode[] {
  const children = [];
  for (let child = node?.firstChild; child; child = child.nextSibling) if (!isComment(child)) children.push(child);
  return children;
}

/** What stands between the brackets and commas of a list. */
export const itemsOf = (list: SyntaxNode | null | undefined) =>
  childrenOf(list).filter(({ name }) => !['(', ')', ','].includes(name));

/** The nodes around a node, innermost first. */
export function ancestorsOf(node: SyntaxNode): SyntaxNode[] {
  const ancestors = [];
  for (let parent = node.parent; parent; parent = parent.parent) ancestors.push(parent);
  return ancestors;
}

/** Visits a node and all in it, in the order of the text. Where `enter` returns false, the children are left out. */
export function walk(root: SyntaxNode, enter: (node: SyntaxNode) => unknown, leave?: (node: SyntaxNode) => void) {
  root.cursor().iterate(({ node }) => enter(node) !== false, leave && (({ node }) => leave(node)));
}
