/** Which code runs as soon as its file is loaded. A break there could fail a test that only imports the file. */

import type { SyntaxNode } from '@lezer/common';
import { childrenOf, walk } from './nodes.ts';
import type { Source } from './source.ts';
import { contains } from './text.ts';

/** The innermost function whose body is a node or holds it. */
export function functionAround({ language }: Source, node: SyntaxNode): SyntaxNode | undefined {
  for (let fn = node.parent; fn; fn = fn.parent) {
    const body = language.bodyOf(fn);
    if (body && contains(body, node)) return fn;
  }
  return undefined;
}

const TOP = -1;

/** The words in a file's imports. A call such as `re.compile(…)` leads to no function of the file itself. */
function importedWords({ root, read }: Source): Set<string> {
  const imports = childrenOf(root).flatMap((node) => {
    const text = read(node);
    return node.name.startsWith('Import') ? text : (/^\w+ ([\w$]+) = require\(/.exec(text)?.[1] ?? []);
  });
  return new Set(imports.join(' ').match(/[\w$]+/g));
}

/** Tells whether a function runs at load time. Calls are followed by name, and only within the file. */
export function loadTimeFunctions(source: Source): (fn: SyntaxNode) => boolean {
  const { language, read, root } = source;
  // A function is known by its offset. Each leads to the names that it calls, and each name to its functions.
  const leadsTo = new Map<number | string, (number | string)[]>();
  const link = (from: number | string, to: number | string) => leadsTo.get(from)?.push(to) ?? leadsTo.set(from, [to]);
  const callerOf = (node: SyntaxNode) => functionAround(source, node)?.from ?? TOP;
  const imported = importedWords(source);
  const isForeign = (callee: string) => imported.has(/^([\w$]+)\.[\w$.]+$/.exec(callee)?.[1] ?? '');
  walk(root, (node) => {
    if (language.runsOnlyAsProgram?.(node, read)) return false;
    const callee = language.calleeOf(node, read);
    const name = callee && !isForeign(read(callee)) && /[\w$]+$/.exec(read(callee).slice(-200))?.[0];
    if (name) link(callerOf(node), name);
    if (language.bodyOf(node))
      link(language.runsAtOnce?.(node, read) ? callerOf(node) : language.nameOf(node, read), node.from);
    return true;
  });
  const reached = new Set<number | string>([TOP]);
  for (const from of reached) for (const to of leadsTo.get(from) ?? []) reached.add(to);
  return (fn) => reached.has(fn.from);
}
