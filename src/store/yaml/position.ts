import { type Document, isMap, isNode, isScalar, isSeq, type YAMLMap } from 'yaml';

export interface Position {
  line: number;
  column: number;
}

/** Why a YAML text cannot be read, and at which offset of the text. */
export class YamlFault extends Error {
  constructor(
    message: string,
    readonly offset = 0,
  ) {
    super(message);
  }
}

/** A fault of syntax, as opposed to a limit that was passed. */
export class BrokenYaml extends YamlFault {
  constructor(reason: string, offset?: number) {
    super(`broken YAML: ${reason}`, offset);
  }
}

/** The line and column of an offset, both counted from 1. */
export function positionAt(text: string, offset: number): Position {
  const before = text.slice(0, offset);
  return { line: before.split('\n').length, column: before.length - before.lastIndexOf('\n') };
}

export const offsetOf = (node: unknown) => (isNode(node) ? (node.range?.[0] ?? 0) : 0);

const spelled = (key: unknown) => String(key).toLowerCase().replace(/[- ]/g, '_');

/** The key that is `name`, or else one that differs from it only in letter case, hyphens and spaces. */
export const keyNamed = (keys: string[], name: string) =>
  keys.includes(name) ? name : keys.find((key) => spelled(key) === spelled(name));

export function pairNamed({ items }: YAMLMap, name: string) {
  const keys = items.map(({ key }) => String(isScalar(key) ? key.value : ''));
  return items[keys.indexOf(keyNamed(keys, name) ?? name)];
}

/** The offset of the value at a path, or else of the nearest thing above it that exists. */
export function offsetAt(document: Document, path: string[]): number {
  let node: unknown = document.contents;
  let offset = offsetOf(node);
  for (const step of path) {
    const pair = isMap(node) ? pairNamed(node, step) : undefined;
    // Empty list entries are left out before validation, so they have no index.
    const item = isSeq(node) ? node.items.filter((each) => !isScalar(each) || each.value !== null)[+step] : undefined;
    if (!pair && !item) break;
    offset = offsetOf(pair ? pair.key : item);
    node = pair ? pair.value : item;
  }
  return offset;
}
