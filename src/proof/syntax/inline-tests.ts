/** Rust keeps tests in the files of its code. To run new tests over old code, or the reverse, the two are recombined. */

import type { SyntaxNode } from '@lezer/common';
import { childrenOf } from './nodes.ts';
import { parse, type Source } from './source.ts';
import { type Edit, withEdits, writtenLike } from './text.ts';
import { tokensOf } from './tokens.ts';

const itemIn = (node: SyntaxNode) => (node.name === 'AttributeItem' && node.lastChild) || node;

/** What an item is called, as in `mod tests` or `impl Show for Point`: all before its brackets. */
function headOf(source: Source, node: SyntaxNode): string {
  const parts = childrenOf(itemIn(node)).filter(({ name }) => !/^(Vis|DeclarationList|Block|ParamList|;)$/.test(name));
  return parts.flatMap((part) => tokensOf(source, part).map(({ text }) => text)).join(' ');
}

/** The items of a file, a module or an `impl`: those that exist only for tests, and those that hold further items. */
function sortItems(source: Source, list: SyntaxNode | undefined) {
  const tests: { head: string; node: SyntaxNode }[] = [];
  const lists: typeof tests = [];
  for (const node of childrenOf(list)) {
    const inner = itemIn(node).getChild('DeclarationList');
    if (source.language.roleOf(node, source.read) === 'test') tests.push({ head: headOf(source, node), node });
    else if (inner) lists.push({ head: headOf(source, node), node: inner });
  }
  return { tests, lists };
}

/** Takes the first item with this head out of a list. */
function take(items: { head: string; node: SyntaxNode }[], head: string): SyntaxNode | undefined {
  const index = items.findIndex((item) => item.head === head);
  return index < 0 ? undefined : items.splice(index, 1)[0]?.node;
}

/** The offset of an item together with its doc comments, which would not compile without it. */
function startOf(source: Source, item: SyntaxNode): number {
  let first = item;
  while (first.prevSibling && /^\/(\/\/|\*\*)/.test(source.read(first.prevSibling))) first = first.prevSibling;
  return first.from;
}

function swapTests(code: Source, into: SyntaxNode, donor: Source, from: SyntaxNode | undefined): Edit[] {
  const [own, given] = [sortItems(code, into), sortItems(donor, from)];
  const textOf = (item?: SyntaxNode) => (item ? donor.text.slice(startOf(donor, item), item.to) : '');
  const edits = [
    ...own.tests.map(({ head, node }) => ({
      from: startOf(code, node),
      to: node.to,
      text: textOf(take(given.tests, head)),
    })),
    ...own.lists.flatMap(({ head, node }) => swapTests(code, node, donor, take(given.lists, head))),
  ];
  const end = into.parent ? into.to - 1 : code.text.length;
  return [...edits, ...given.tests.map(({ node }) => ({ from: end, to: end, text: `\n${textOf(node)}\n` }))];
}

/**
 * The code of one text of a .rs file with the inline tests of another. Tests in a module that the code lacks are left
 * out. It gives nothing if either text does not parse.
 */
export async function withInlineTests(path: string, codeText: string, testsText: string): Promise<string | undefined> {
  const [code, donor] = [await parse(path, codeText), await parse(path, testsText)];
  if (!code || !donor || code.errors || donor.errors) return undefined;
  const edits = swapTests(code, code.root, donor, donor.root);
  return edits.length ? writtenLike(codeText, withEdits(code.text, edits)) : codeText;
}
