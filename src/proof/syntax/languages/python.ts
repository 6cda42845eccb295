/** Python, with tests as pytest and unittest declare them. */

import type { SyntaxNode } from '@lezer/common';
import { parser } from '@lezer/python';
import type { Declared, Language, PossibleBreak, Read, Role } from '../language.ts';
import { ancestorsOf, childrenOf, isComment } from '../nodes.ts';
import { quoted, replaced, swappedOperator } from '../small-breaks.ts';

const NEEDS_NO_BRACKETS =
  /^(ReturnStatement|AssignStatement|UpdateStatement|IfStatement|WhileStatement|AssertStatement|ArgList)$/;

function roleOf(node: SyntaxNode, read: Read): Role | undefined {
  const { name, parent } = node;
  if (isComment(node) || name === ';') return 'layout';
  if (name === 'ExpressionStatement' && node.firstChild?.name === 'String' && !node.firstChild.nextSibling)
    return 'layout';
  if (name === '(' || name === ')') {
    const isOptional = parent?.name === 'ParenthesizedExpression' && NEEDS_NO_BRACKETS.test(parent.parent?.name ?? '');
    return isOptional || parent?.name === 'ImportStatement' ? 'layout' : undefined;
  }
  const isType =
    name === 'TypeDef' ||
    name === 'TypeParamList' ||
    name === 'TypeDefinition' ||
    (name === 'ImportStatement' && /^(from|import) (typing|typing_extensions|__future__)\b/.test(read(node))) ||
    (name === 'IfStatement' && /^if (\w+\.)?TYPE_CHECKING:/.test(read(node)) && !node.getChild('else'));
  return isType ? 'type' : undefined;
}

function spelling({ name }: SyntaxNode, text: string): string {
  const [, prefix = '', , content] = (name.endsWith('String') && /^(\w*)('''|"""|'|")(.*)\2$/s.exec(text)) || [];
  if (content === undefined) return text;
  const plain = /r/i.test(prefix)
    ? content
    : content.replace(/\\(.)/g, (all, sign) => (`'"`.includes(sign) ? sign : all));
  return `${prefix.toLowerCase().replace('u', '')}"${plain}"`;
}

function bodyOf(node: SyntaxNode): SyntaxNode | null {
  if (node.name === 'LambdaExpression') return node.lastChild;
  return node.name === 'FunctionDefinition' ? node.getChild('Body') : null;
}

function nameOf(fn: SyntaxNode, read: Read): string {
  if (fn.name === 'LambdaExpression') return fn.parent?.name === 'AssignStatement' ? read(fn.parent.firstChild) : '';
  const own = read(fn.getChild('VariableName'));
  const owner =
    /^__(init|new|post_init)__$/.test(own) && ancestorsOf(fn).find(({ name }) => name === 'ClassDefinition');
  return owner ? read(owner.getChild('VariableName')) : own;
}

/** A function that a decorator's factory returns is called when the decorator is applied. */
function runsAtOnce(fn: SyntaxNode, read: Read): boolean {
  if (fn.name === 'LambdaExpression') return /^(map|filter|sorted|min|max)$/.test(read(fn.parent?.parent?.firstChild));
  return /^(_?decorat\w*|deco|__init_subclass__|__set_name__)$/.test(read(fn.getChild('VariableName')));
}

function otherResult(statement: SyntaxNode, read: Read): PossibleBreak[] {
  const [, first, ...others] = childrenOf(statement);
  if (!first) return [];
  const span = { from: first.from, to: (others.at(-1) ?? first).to };
  const code = read(statement).slice(span.from - statement.from, span.to - statement.from);
  const returning = (text: string, what: string) =>
    replaced('result', statement, ` ${text}`, `returns ${what} instead of ${quoted(code)}`, span);
  const isTest =
    first.name === 'Boolean' ||
    ['CompareOp', 'not', 'in', 'is'].some((name) => first.name.endsWith('aryExpression') && first.getChild(name));
  if (isTest && others.length === 0) return returning(`not (${code})`, 'the opposite');
  return code === 'None' ? returning('True', '`True`') : returning(`[(${code}), None][1]`, '`None`');
}

function breaksOf(node: SyntaxNode, read: Read): PossibleBreak[] {
  const removed = () => replaced('statement', node, 'pass', `${quoted(read(node))} removed`);
  switch (node.name) {
    case 'ReturnStatement':
      return otherResult(node, read);
    case 'if':
    case 'elif': {
      let test = node.nextSibling;
      while (test && isComment(test)) test = test.nextSibling;
      if (!test) return [];
      return replaced('condition', test, ` (not (${read(test)}))`, `the condition ${quoted(read(test))} negated`);
    }
    case 'RaiseStatement':
      return removed();
    case 'ExpressionStatement':
      return /^(Call|Await)Expression$/.test(node.firstChild?.name ?? '') ? removed() : [];
    case 'AssignStatement':
      return node.firstChild?.name === 'MemberExpression' ? removed() : [];
    default:
      return swappedOperator(node, read);
  }
}

function declaredBy(node: SyntaxNode, read: Read): Declared | undefined {
  if (node.name !== 'ClassDefinition' && node.name !== 'FunctionDefinition') return undefined;
  const name = read(node.getChild('VariableName'));
  const decorators = node.parent?.name === 'DecoratedStatement' ? node.parent.getChildren('Decorator') : [];
  const has = (mark: RegExp) => decorators.some((decorator) => mark.test(read(decorator)));
  const marks = { name, generated: has(/^@[\w.]*\b(parametrize|expand)\b/), skipped: has(/^@[\w.]*\bskip\b/) };
  if (node.name === 'ClassDefinition') return marks;
  if (!name.startsWith('test') || ancestorsOf(node).some(bodyOf)) return undefined;
  const kept = decorators.filter((decorator) => !/^@[\w.]*\bskip/.test(read(decorator)));
  return { ...marks, body: [...kept, ...node.getChildren('ParamList'), ...node.getChildren('Body')] };
}

export const python: Language = {
  parser,
  gaps: [
    // A yield with no value
    [/\byield(?=[ \t]*(#|\)|$))/gm, '_'],
    // with open() as (a, b):
    [/(?<= as )[([][\w, *]+[)\]]/g, '_'],
    // A with whose items stand in brackets, over several lines
    [/(?<=\bwith )\(\n.{1,2000}?\n[ \t]*\)(?=:\n)/gs, '_'],
    // case str():
    [/(?<=^[ \t]{0,80}case [^\n"']{0,200}\w)\(\)/gm, '_'],
  ],
  calleeOf: (node) =>
    node.name === 'CallExpression'
      ? node.firstChild
      : node.name === 'Decorator'
        ? (node.getChildren('VariableName').at(-1) ?? null)
        : null,
  runsOnlyAsProgram: (node, read) => node.name === 'IfStatement' && /^if __name__ ==/.test(read(node)),
  defines: ({ name, parent, nextSibling }) =>
    name === 'VariableName' &&
    (/^(FunctionDefinition|ParamList|ImportStatement|ForStatement|WithStatement)$/.test(parent?.name ?? '') ||
      (parent?.name === 'AssignStatement' && /^(AssignOp|TypeDef|,)$/.test(nextSibling?.name ?? ''))),
  roleOf,
  spelling,
  bodyOf,
  nameOf,
  runsAtOnce,
  breaksOf,
  declaredBy,
};
