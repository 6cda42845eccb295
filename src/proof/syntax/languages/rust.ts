/** Rust, with tests as `cargo test` finds them. */

import type { SyntaxNode } from '@lezer/common';
import { parser } from '@lezer/rust';
import type { Declared, Language, PossibleBreak, Read, Role } from '../language.ts';
import { ancestorsOf, childrenOf, isComment } from '../nodes.ts';
import { FAILURE, quoted, replaced } from '../small-breaks.ts';

const TEST = /^#\[(\w+::)*(test|rstest|test_case|quickcheck)\b/;
const ONLY_FOR_TESTS = /^#\[cfg\((all\(([^()]*,)?)?test[,)]/;

/** The attributes that match, of a node that wraps an item together with them. */
const attributes = (wrapper: SyntaxNode | null, pattern: RegExp, read: Read) =>
  wrapper?.name === 'AttributeItem'
    ? wrapper.getChildren('Attribute').filter((attribute) => pattern.test(read(attribute).replace(/\s/g, '')))
    : [];

function roleOf(node: SyntaxNode, read: Read): Role | undefined {
  if (isComment(node)) return 'layout';
  return attributes(node, ONLY_FOR_TESTS, read).length || attributes(node, TEST, read).length ? 'test' : undefined;
}

const bodyOf = (node: SyntaxNode) => (node.name === 'FunctionItem' ? node.getChild('Block') : null);

const nameOf = (item: SyntaxNode, read: Read) => read(item.getChild('BoundIdentifier'));

/**
 * The body stays, so that every name is still used and `impl Trait` keeps its type. With `if true` the compiler does
 * not call it dead, which would fail a build that denies warnings.
 */
function breaksOf(node: SyntaxNode, read: Read): PossibleBreak[] {
  const body = bodyOf(node);
  if (!body) return [];
  const { to } = childrenOf(body).findLast(({ name }) => name === '{' || name === 'InnerAttribute') ?? body;
  const change = `${quoted(nameOf(node, read))} made to fail`;
  // Inner attributes and inner doc comments have to come first.
  if (/^\s*\/[/*]!/.test(read(body).slice(to - body.from))) return [];
  return replaced('function', body, ` if true { panic!("${FAILURE}") }`, change, { from: to, to });
}

function declaredBy(node: SyntaxNode, read: Read): Declared | undefined {
  if (node.name === 'ModItem') return { name: nameOf(node, read) };
  const has = (pattern: RegExp) => attributes(node.parent, pattern, read).length > 0;
  const body = bodyOf(node);
  if (!body || !has(TEST) || ancestorsOf(node).some(bodyOf)) return undefined;
  return {
    name: nameOf(node, read),
    body: [...attributes(node.parent, /^#\[(should_panic|case|test_case)\b/, read), body],
    generated: has(/^#\[(case|test_case)\b/),
    skipped: has(/^#\[ignore\b/),
  };
}

export const rust: Language = {
  parser,
  // A range with no end, as a pattern
  gaps: [[/(?<=\d)\.\.(?= =>)/g, ' ']],
  rejectsUnusedNames: true,
  // Nothing runs when a crate is loaded, but the compiler itself runs these functions.
  calleeOf: () => null,
  runsAtOnce: (fn, read) => !!fn.getChild('const') || attributes(fn.parent, /^#\[(proc_macro|ctor)/, read).length > 0,
  defines: ({ name }) => name === 'BoundIdentifier',
  roleOf,
  bodyOf,
  nameOf,
  breaksOf,
  declaredBy,
};
