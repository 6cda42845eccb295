/**
 * Adds one member to a JSON file (comments allowed) and takes it out again. The two are exact inverses and move no
 * other byte, which jsonc-parser's own `modify` does not promise: it reformats the neighbouring lines.
 */
import {
  findNodeAtLocation,
  getNodeValue,
  type Node,
  type ParseError,
  parseTree,
  printParseErrorCode,
} from 'jsonc-parser';

function rootOf(text: string): Node {
  const errors: ParseError[] = [];
  // A space in place of a byte-order mark keeps the offsets right.
  const root = parseTree(text.replace(/^\uFEFF/, ' '), errors, { allowTrailingComma: true });
  const [error] = errors;
  if (error)
    throw new Error(`line ${text.slice(0, error.offset).split('\n').length}: ${printParseErrorCode(error.error)}`);
  if (root?.type !== 'object') throw new Error('it does not hold a JSON object');
  return root;
}

const eolOf = (text: string) => (text.includes('\r\n') ? '\r\n' : '\n');
const indentAt = (text: string, offset: number) =>
  /[^\n]*$/.exec(text.slice(0, offset))?.[0].match(/^[ \t]*/)?.[0] ?? '';

export function valueAt(text: string, at: (string | number)[]): unknown {
  const node = findNodeAtLocation(rootOf(text), at);
  return node && getNodeValue(node);
}

/** Puts `value` first in the container at `at`: under `key` in an object, or as an item where there is no key. */
export function insert(text: string, at: string[], key: string | undefined, value: unknown): string {
  const parent = findNodeAtLocation(rootOf(text), at);
  const type = key === undefined ? 'array' : 'object';
  if (parent?.type !== type) throw new Error(`"${at.join('.')}" should be an ${type}`);
  const start = parent.offset + 1;
  const first = parent.children?.[0];
  const label = key === undefined ? '' : `${JSON.stringify(key)}: `;
  const unit = /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';
  const outer = eolOf(text) + indentAt(text, parent.offset);
  const lines = `\n${label}${JSON.stringify(value, null, unit)}`.replaceAll('\n', outer + unit);
  const onOneLine = first && !text.slice(start, first.offset).includes('\n');
  const member = onOneLine ? `${label}${JSON.stringify(value)},` : lines + (first ? ',' : outer);
  return text.slice(0, start) + member + text.slice(start);
}

export function remove(text: string, at: (string | number)[]): string {
  const node = findNodeAtLocation(rootOf(text), at);
  const member = node?.parent?.type === 'property' ? node.parent : node;
  const parent = member?.parent;
  if (!member || !parent) return text;
  const siblings = parent.children ?? [];
  const previous = siblings[siblings.indexOf(member) - 1];
  let before = text.slice(0, member.offset);
  let after = text.slice(member.offset + member.length);
  const comma = /^((?:\s|\/\/.*|\/\*[\s\S]*?\*\/)*),/;
  if (comma.test(after)) after = after.replace(comma, '$1');
  else if (previous) {
    const end = previous.offset + previous.length;
    before = before.slice(0, end) + before.slice(end).replace(comma, '$1');
  } else after = after.replace(new RegExp(`^\\r?\\n${indentAt(text, parent.offset)}`), '');
  // The line break after a comment has to stay, unless another follows at once.
  const endsComment = /\/\/.*\s*$/.test(before.slice(parent.offset)) && !/^\r?\n/.test(after);
  return (endsComment ? before : before.trimEnd()) + after;
}
