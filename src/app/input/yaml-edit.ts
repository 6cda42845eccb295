import { type Document, isMap, isNode, isScalar, type Node, Pair, stringify, visit, type YAMLMap } from 'yaml';
import { invalid } from '../../core/errors.ts';
import { LIMITS } from '../../store/yaml/limits.ts';
import { normalized, parseDocuments } from '../../store/yaml/parse.ts';
import { keyNamed, pairNamed } from '../../store/yaml/position.ts';
import { aliasTargets, valuesOf } from '../../store/yaml/value.ts';
import { readYaml } from './yaml-text.ts';

const ONE_LINE = { lineWidth: 0, doubleQuotedAsJSON: true };

/** A value as a node, with quotes around text that any YAML reader could take for another type. */
function nodeOf(value: unknown): Node {
  const options = { compat: 'yaml-1.1', aliasDuplicateObjects: false, blockQuote: false, ...ONE_LINE };
  return parseDocuments(stringify(value, options), 'as-typed')[0]?.contents as Node;
}

/** Replaces the aliases of these nodes with copies, so that a change to the nodes changes no other value. */
function detachAliases(document: Document, changing: Set<unknown>) {
  const targets = aliasTargets(document);
  visit(document, {
    Alias(_, alias) {
      const target = targets.get(alias);
      if (!changing.has(target)) return undefined;
      const [value] = valuesOf([document], [target]);
      return Object.assign(nodeOf(value), { comment: alias.comment, commentBefore: alias.commentBefore });
    },
  });
}

/** Puts a node under a key, with the comments of the node that was there. */
function put(document: Document, map: YAMLMap, name: string, node: Node) {
  const pair = pairNamed(map, name);
  if (!pair) return void map.items.push(new Pair(nodeOf(name), node));
  if (isNode(pair.value)) {
    const replaced = new Set<unknown>();
    visit(pair.value, { Node: (_, each) => void replaced.add(each) });
    detachAliases(document, replaced);
    const { comment, commentBefore } = pair.value;
    if (isScalar(node)) Object.assign(node, { comment, commentBefore });
    else node.commentBefore = [commentBefore, comment].filter(Boolean).join('\n') || undefined;
  }
  pair.value = node;
}

const isMapping = (value: unknown): value is Record<string, unknown> =>
  value instanceof Object && !Array.isArray(value);

function setValue(document: Document, path: string[], value: unknown) {
  if (!isMap(document.contents)) {
    const { comment, commentBefore } = document.contents ?? {};
    document.contents = Object.assign(document.createNode({}), { comment, commentBefore });
  }
  let map = document.contents as YAMLMap;
  for (const [index, name] of path.entries()) {
    detachAliases(document, new Set([map]));
    if (map.items.length === 0) map.flow = false;
    if (index === path.length - 1) return put(document, map, name, nodeOf(value));
    if (!isMap(pairNamed(map, name)?.value)) {
      // A mapping that comes from an alias or a merge key is written out, so that its other fields stay.
      const [fields] = valuesOf([document], [map]) as [Record<string, unknown>];
      const old = fields[keyNamed(Object.keys(fields), name) ?? ''];
      put(document, map, name, isMapping(old) ? nodeOf(old) : document.createNode({}));
    }
    map = pairNamed(map, name)?.value as YAMLMap;
  }
}

/**
 * A YAML mapping with a value set at each path. Comments, the order of keys, quoting, indentation and line endings
 * stay; the spacing within a line may change. An empty text gives a new document.
 */
export function withYamlValues(text: string, changes: [path: string[], value: unknown][]): string {
  if (changes.length === 0) return text;
  const read = readYaml(text);
  if ('message' in read) throw invalid('invalid_input', `Line ${read.line}, column ${read.column}: ${read.message}.`);
  if (read.documents.length > 1 || !read.documents.every(({ value }) => isMapping(value)))
    throw invalid('invalid_input', 'Only a YAML file that holds one mapping can be edited.');
  const source = normalized(text);
  const documents = parseDocuments(source, 'as-typed', LIMITS.aliases);
  const document = documents.find(({ contents }) => isMap(contents)) ?? (documents[0] as Document);
  for (const [path, value] of changes) setValue(document, path, value);
  // The library misstates the indentation of a block of text that starts with a space, so such text gets quotes.
  visit(document, {
    Scalar(_, node) {
      if (node.type?.startsWith('BLOCK') && /^\n* /.test(String(node.value))) node.type = 'QUOTE_DOUBLE';
    },
  });
  const layout = {
    ...ONE_LINE,
    indent: /^ +(?=[^\s#])/m.exec(source)?.[0].length ?? 2,
    indentSeq: !/^( *)[^\s#-].*:\n\1- /m.test(source),
    flowCollectionPadding: !/\[[^\s\]]/.test(source),
  };
  const edited = documents.map((each) => each.toString(layout)).join('');
  return (text.startsWith('\ufeff') ? '\ufeff' : '') + edited.replaceAll('\n', /\r\n?|\n/.exec(text)?.[0] ?? '\n');
}
