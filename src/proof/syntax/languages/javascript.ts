/** JavaScript and TypeScript, with or without JSX. */

import type { SyntaxNode } from '@lezer/common';
import { parser } from '@lezer/javascript';
import type { Language, PossibleBreak, Read, Role } from '../language.ts';
import { childrenOf, isComment, itemsOf } from '../nodes.ts';
import { quoted, replaced, swappedOperator } from '../small-breaks.ts';
import { declaredBy } from './javascript-tests.ts';

/** Without semicolons, the grammar takes a `!` that starts a line for the end of the line before. A `~` can only start one. */
const LEADING_NOT: Language['gaps'] = [[/!(?<=^[ \t]{0,200}!)(?!=)/gm, '~']];

const TYPESCRIPT_GAPS: Language['gaps'] = [
  // (x): x is T =>
  [/(?<=\): )(asserts )?[\w$]+ is /g, ' '],
  // export { type T }
  [/(?<=[{,]\s{1,12})type (?=[\w$]+( as [\w$]+)?\s*[,}])/g, ' '],
  // (x as T) += 1
  [/\([\w$.[\]]+ as \w+\)(?= [-+]?= )/g, '_'],
  // new <T>() => U
  [/\bnew (?=<)/g, ' '],
  // let x!: T
  [/(?<=\blet [\w$]{1,80})!(?=:)/g, ' '],
];

/** `<T>(a: T): U` in an interface, which is read as a method once it has a name. In a .tsx file it would be a tag. */
const CALL_SIGNATURE: Language['gaps'] = [[/(?<=^ {1,3}) (?=<)/gm, '_']];

const TYPE =
  /^(Type(Annotation|Predicate|ParamList|ArgList|AliasDeclaration)|(Interface|Ambient)Declaration|Optional|Privacy|readonly|implements)$/;

/** Parents under which brackets around an expression change nothing. */
const NEEDS_NO_BRACKETS =
  /^(ReturnStatement|ThrowStatement|VariableDeclaration|AssignmentExpression|ArrowFunction|ArgList|Property|ArrayExpression|JSXEscape)$/;

function isType(node: SyntaxNode, read: Read): boolean {
  const { name, parent } = node;
  if (TYPE.test(name)) return true;
  if (name === 'ImportDeclaration' || name === 'ExportDeclaration')
    return /^(type|(TypeAlias|Interface|Ambient)Declaration)$/.test(childrenOf(node)[1]?.name ?? '');
  if (name === 'LogicOp') return parent?.name === 'PostfixExpression' && read(node) === '!';
  const isCast = (word: SyntaxNode | null) => word?.name === 'as' || word?.name === 'satisfies';
  if (parent?.name === 'BinaryExpression') return isCast(node) || isCast(node.prevSibling);
  return name === 'TypeName';
}

function roleOf(node: SyntaxNode, read: Read): Role | undefined {
  const { name, parent } = node;
  if (isComment(node)) return 'layout';
  if (name === ';') return parent?.name === 'ForSpec' ? undefined : 'layout';
  if (name !== '(' && name !== ')') return isType(node, read) ? 'type' : undefined;
  const outer = parent?.parent?.name ?? '';
  if (parent?.name === 'ParamList') return outer === 'ArrowFunction' ? 'layout' : undefined;
  const isOptional = parent?.name === 'ParenthesizedExpression' && !parent.getChild('SequenceExpression');
  return isOptional && (NEEDS_NO_BRACKETS.test(outer) || parent.getChild('JSXElement')) ? 'layout' : undefined;
}

function spelling({ name }: SyntaxNode, text: string): string {
  if (name === 'JSXText')
    return text
      .replace(/\s*\n\s*/g, '\n')
      .replace(/^\n|\n$/g, '')
      .replaceAll('\n', ' ');
  if (name !== 'String' && name !== 'JSXAttributeValue') return text;
  return `"${text.slice(1, -1).replace(/\\(.)/g, (escaped, sign) => (`'"`.includes(sign) ? sign : escaped))}"`;
}

function bodyOf(node: SyntaxNode): SyntaxNode | null {
  if (node.name === 'ArrowFunction') return node.lastChild;
  return /^(Function(Declaration|Expression)|MethodDeclaration|Property)$/.test(node.name)
    ? node.getChild('Block')
    : null;
}

function nameOf(fn: SyntaxNode, read: Read): string {
  const own = read(fn.getChild('VariableDefinition') ?? fn.getChild('PropertyDefinition'));
  if (own === 'constructor') return read(fn.parent?.parent?.getChild('VariableDefinition'));
  if (own || !/^(Equals|:)$/.test(fn.prevSibling?.name ?? '')) return own;
  const target = fn.prevSibling?.prevSibling;
  return /[\w$]*$/.exec(read(target?.name === 'TypeAnnotation' ? target.prevSibling : target).slice(-200))?.[0] ?? '';
}

function calleeOf(node: SyntaxNode): SyntaxNode | null {
  if (!/^(CallExpression|NewExpression|TaggedTemplateExpression|Decorator)$/.test(node.name)) return null;
  const callee = childrenOf(node).find(({ name }) => name !== 'new' && name !== '@') ?? null;
  return callee?.name === 'InstantiationExpression' ? callee.firstChild : callee;
}

const CALLS_BACK_AT_ONCE =
  /(\.(map|flatMap|forEach|filter|reduce|find|some|every|sort|from|replace|replaceAll)|^Promise|\})\)?$/;

function runsAtOnce(fn: SyntaxNode, read: Read): boolean {
  const outer = fn.parent?.name === 'ParenthesizedExpression' ? fn.parent.parent : fn.parent;
  if (outer?.name === 'CallExpression') return true;
  if (outer?.name === 'MemberExpression') return /^(call|apply)$/.test(read(outer.lastChild));
  return outer?.name === 'ArgList' && CALLS_BACK_AT_ONCE.test(read(outer.parent && calleeOf(outer.parent)).slice(-20));
}

function runsOnlyAsProgram(node: SyntaxNode, read: Read): boolean {
  if (node.name === 'Script') return read(node).startsWith('#!') && !/\bexports?\b/.test(read(node));
  const isGuard = /require\.main\s*===?\s*module|import\.meta\.main|process\.argv\[1\]/;
  return node.name === 'IfStatement' && isGuard.test(read(node.getChild('ParenthesizedExpression')));
}

function isTest(value: SyntaxNode, read: Read): boolean {
  if (value.name === 'UnaryExpression') return read(value).startsWith('!');
  return value.name === 'BooleanLiteral' || (value.name === 'BinaryExpression' && !!value.getChild('CompareOp'));
}

function otherResult(value: SyntaxNode, read: Read): PossibleBreak[] {
  const code = read(value);
  const returning = (text: string, what: string) =>
    replaced('result', value, ` ${text}`, `returns ${what} instead of ${quoted(code)}`);
  if (isTest(value, read)) return returning(`!(${code})`, 'the opposite');
  if (/^(null|undefined)$/.test(code)) return returning('true', '`true`');
  return code.startsWith('void ') ? [] : returning(`void (${code})`, '`undefined`');
}

const negated = (test: SyntaxNode | undefined, read: Read) =>
  test ? replaced('condition', test, ` !(${read(test)})`, `the condition ${quoted(read(test))} negated`) : [];

function breaksOf(node: SyntaxNode, read: Read): PossibleBreak[] {
  const part = (index: number) => childrenOf(node).at(index);
  const removed = () => replaced('statement', node, '{}', `${quoted(read(node))} removed`);
  switch (node.name) {
    case 'ReturnStatement':
    case 'ArrowFunction': {
      const value = part(node.name === 'ArrowFunction' ? -1 : 1);
      return value && value.name !== 'Block' && value.name !== ';' ? otherResult(value, read) : [];
    }
    case 'IfStatement':
      return negated(itemsOf(part(1))[0], read);
    case 'ConditionalExpression':
      return negated(part(0), read);
    case 'ThrowStatement':
      return removed();
    case 'ExpressionStatement':
      return part(0)?.name === 'String' || /^(super\b|console\.debug\b)/.test(read(node)) ? [] : removed();
    default:
      return swappedOperator(node, read);
  }
}

export const javascript = (dialect: 'jsx' | 'ts' | 'ts jsx'): Language => ({
  parser: parser.configure({ dialect }),
  gaps: [...LEADING_NOT, ...(dialect === 'jsx' ? [] : TYPESCRIPT_GAPS), ...(dialect === 'ts' ? CALL_SIGNATURE : [])],
  defines: ({ name, parent }) =>
    name === 'VariableDefinition' || (name === 'PropertyName' && parent?.name === 'PatternProperty'),
  roleOf,
  spelling,
  bodyOf,
  nameOf,
  calleeOf,
  runsAtOnce,
  runsOnlyAsProgram,
  breaksOf,
  declaredBy,
});
