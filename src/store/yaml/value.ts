import { type Document, isAlias, isMap, isScalar, isSeq, type Node, visit, type YAMLMap } from 'yaml';
import { clip } from '../../core/text.ts';
import { LIMITS } from './limits.ts';
import { BrokenYaml, offsetOf, YamlFault } from './position.ts';
import { tooDeep } from './tokens.ts';

const broken = (reason: string, node: unknown) => new BrokenYaml(reason, offsetOf(node));

/** The node that each alias stands for. */
export function aliasTargets(document: Document): Map<Node, Node> {
  const [anchors, targets] = [new Map<string, Node>(), new Map<Node, Node>()];
  visit(document, {
    Alias(_, alias) {
      const target = anchors.get(alias.source);
      if (!target) throw broken('this alias has no anchor before it; put text that starts with "*" in quotes', alias);
      targets.set(alias, target);
    },
    Value: (_, node) => void (node.anchor && anchors.set(node.anchor, node)),
  });
  return targets;
}

/**
 * The plain values of documents, or of some nodes in them, with aliases and merge keys written out. A small file can stand for a vast value, so
 * this counts as it builds, which the library's own conversion does not.
 */
export function valuesOf(
  documents: Document[],
  nodes: unknown[] = documents.map(({ contents }) => contents),
): unknown[] {
  let [values, characters] = [0, 0];
  let targets: Map<Node, Node> | undefined;

  function build(node: unknown, depth: number): unknown {
    if (isAlias(node)) {
      targets ??= new Map(documents.flatMap((document) => [...aliasTargets(document)]));
      return build(targets.get(node), depth);
    }
    if (isScalar(node) && typeof node.value === 'string') characters += node.value.length;
    if (++values > LIMITS.values || characters > LIMITS.characters)
      throw new YamlFault(
        `with its aliases written out, the file is past the limit of ${LIMITS.values} values or ${LIMITS.characters / 2 ** 20} MB`,
      );
    if (!isMap(node) && !isSeq(node)) return isScalar(node) ? node.value : null;
    if (depth >= LIMITS.depth) throw tooDeep(offsetOf(node));
    return isMap(node) ? mapping(node, depth) : node.items.map((item) => build(item, depth + 1));
  }

  function mapping({ items }: YAMLMap, depth: number) {
    const [fields, typed] = [new Map<string, unknown>(), new Set<string>()];
    for (const { key, value } of items) {
      const [name, field] = [build(key, depth + 1), build(value, depth + 1)];
      if (name instanceof Object)
        throw broken('a key must be text; put text that starts with "{" or "[" in quotes', key);
      if (isScalar(key) && key.type === 'PLAIN' && !key.tag && name === '<<') {
        for (const source of [field].flat()) {
          if (!(source instanceof Object) || Array.isArray(source)) throw broken('"<<" can merge only mappings', key);
          for (const [merged, each] of Object.entries(source)) if (!fields.has(merged)) fields.set(merged, each);
        }
        continue;
      }
      if (typed.has(String(name))) throw broken(`duplicated key "${clip(String(name), 60)}"`, key);
      typed.add(String(name));
      fields.set(String(name), field);
    }
    return Object.fromEntries(fields);
  }

  return nodes.map((node) => build(node, 0));
}
