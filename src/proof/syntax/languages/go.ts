/** Go, with tests as `go test` finds them. */

import type { SyntaxNode } from '@lezer/common';
import { parser } from '@lezer/go';
import type { Declared, Language, PossibleBreak, Read, Role } from '../language.ts';
import { isComment, itemsOf } from '../nodes.ts';
import { FAILURE, quoted, replaced } from '../small-breaks.ts';

/** Comments that the compiler reads: directives, and the C before `import "C"`. */
function isDirective(comment: SyntaxNode, read: Read): boolean {
  let next = comment.nextSibling;
  if (!comment.parent?.parent) while (next && isComment(next) && next.to - comment.to < 5000) next = next.nextSibling;
  return /^\/\/(go:(?!generate)|export )/.test(read(comment)) || read(next) === 'import "C"';
}

function roleOf(node: SyntaxNode, read: Read): Role | undefined {
  if (isComment(node)) return isDirective(node, read) ? undefined : 'layout';
  return node.name === ';' && node.parent?.name !== 'ForClause' ? 'layout' : undefined;
}

const bodyOf = (node: SyntaxNode) =>
  /^(FunctionDecl|MethodDecl|FunctionLiteral)$/.test(node.name) ? node.getChild('Block') : null;

function nameOf(fn: SyntaxNode, read: Read): string {
  if (fn.name !== 'FunctionLiteral') return read(fn.getChild('DefName') ?? fn.getChild('FieldName'));
  return read(fn.parent?.getChild('DefName'));
}

/** The body stays, so that every import and variable is still used, and `if true` keeps `go vet` from calling it dead. */
function breaksOf(node: SyntaxNode, read: Read): PossibleBreak[] {
  const body = bodyOf(node);
  if (!body) return [];
  const name = nameOf(node, read);
  const change = `${name ? quoted(name) : 'the function'} made to fail`;
  return replaced('function', body, `{ if true { panic("${FAILURE}") };`, change, {
    from: body.from,
    to: body.from + 1,
  });
}

const skipsAtOnce = (body: SyntaxNode, read: Read) => /^\{\s*\w+\.Skip(f|Now)?\(/.test(read(body));

function declaredBy(node: SyntaxNode, read: Read): Declared | undefined {
  if (node.name === 'FunctionDecl') {
    const [name, body] = [nameOf(node, read), bodyOf(node)];
    if (!body || name === 'TestMain' || !/^(Test|Fuzz|Example)(?!\p{Ll})/u.test(name)) return undefined;
    return { name, body: [body], skipped: skipsAtOnce(body, read) };
  }
  if (node.name !== 'CallExpr' || read(node.firstChild?.getChild('FieldName')) !== 'Run') return undefined;
  const [title, run] = itemsOf(node.getChild('Arguments'));
  const body = run && bodyOf(run);
  if (!title || !body || !/\*testing\.T\b/.test(read(run.getChild('Parameters')))) return undefined;
  const generated = title.name !== 'String';
  const name = generated ? read(title) : read(title).slice(1, -1);
  return { name, body: [body], generated, skipped: skipsAtOnce(body, read) };
}

export const go: Language = {
  parser,
  // A line that ends in true or false
  gaps: [[/\b(true|false)\b/g, 'x']],
  rejectsUnusedNames: true,
  calleeOf: (node) => (node.name === 'CallExpr' ? node.firstChild : null),
  runsAtOnce: (fn, read) => (fn.name === 'FunctionDecl' ? nameOf(fn, read) === 'init' : fn.parent?.name === 'CallExpr'),
  defines: ({ name }) => name === 'DefName',
  roleOf,
  bodyOf,
  nameOf,
  breaksOf,
  declaredBy,
};
