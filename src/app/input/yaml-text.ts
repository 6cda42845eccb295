import { type Document, isMap, isScalar, isSeq, type YAMLMap } from 'yaml';
import { type Position, positionAt, YamlFault } from './yaml-fault.ts';
import { normalized, parseDocuments, type Scalars } from './yaml-parse.ts';
import { offsetOf, valuesOf } from './yaml-value.ts';

export interface YamlDocument {
  value: unknown;
  /** Where the value at a path is, or else the nearest thing above it that exists. */
  positionOf(path: string[]): Position;
}

export type YamlRead = { documents: YamlDocument[] } | (Position & { message: string });

const spelled = (key: unknown) => String(key).toLowerCase().replace(/[- ]/g, '_');

/** The key that is `name`, or else one that differs from it only in letter case, hyphens and spaces. */
export const keyNamed = (keys: string[], name: string) =>
  keys.includes(name) ? name : keys.find((key) => spelled(key) === spelled(name));

export function pairNamed({ items }: YAMLMap, name: string) {
  const keys = items.map(({ key }) => String(isScalar(key) ? key.value : ''));
  return items[keys.indexOf(keyNamed(keys, name) ?? name)];
}

function offsetAt(document: Document, path: string[]): number {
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

/** Reads YAML that a person typed, within the limits. Empty documents are left out. */
export function readYaml(typed: string, scalars: Scalars = 'as-typed'): YamlRead {
  const text = normalized(typed);
  try {
    const parsed = parseDocuments(text, scalars);
    const values = valuesOf(parsed);
    const documents = parsed.map((document, index) => ({
      value: values[index],
      positionOf: (path: string[]) => positionAt(text, offsetAt(document, path)),
    }));
    return { documents: documents.filter(({ value }) => value !== null && value !== '') };
  } catch (error) {
    if (!(error instanceof YamlFault)) throw error;
    const fence = text.search(/^(```|~~~)/m);
    const inFence = fence >= 0 && error.message.startsWith('broken YAML');
    const message = inFence
      ? 'the YAML is inside a Markdown code fence; keep only the lines between the fences'
      : error.message;
    return { ...positionAt(text, inFence ? fence : error.offset), message };
  }
}
