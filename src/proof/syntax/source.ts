/** Parses a file. A grammar is loaded when the first file of its language comes. */

import type { SyntaxNode } from '@lezer/common';
import type { Language, Read } from './language.ts';
import { ancestorsOf } from './nodes.ts';
import { isReadable, LONGEST_PARSED, plainText } from './text.ts';

export interface Source {
  language: Language;
  /** The plain text, to which all offsets refer. */
  text: string;
  root: SyntaxNode;
  read: Read;
  /** At how many places the parser had to skip or invent something. Those inside types, which never run, do not count. */
  errors: number;
}

export const isTypeScript = (path: string) => /\.([cm]?ts|tsx)$/.test(path);

async function languageOf(path: string): Promise<Language | undefined> {
  if (/\.([cm]?[jt]s|[jt]sx)$/.test(path)) {
    const { javascript } = await import('./languages/javascript.ts');
    return javascript(path.endsWith('.tsx') ? 'ts jsx' : isTypeScript(path) ? 'ts' : 'jsx');
  }
  if (/\.pyi?$/.test(path)) return (await import('./languages/python.ts')).python;
  if (path.endsWith('.go')) return (await import('./languages/go.ts')).go;
  if (path.endsWith('.rs')) return (await import('./languages/rust.ts')).rust;
  return undefined;
}

/** Looking around a node costs as much as it is deep, so a deeper tree is not used. */
const DEEPEST = 300;

/** Parses a text that is already plain. Gives nothing if it is nested too deeply. */
export function parseAs(language: Language, text: string): Source | undefined {
  const filled = language.gaps.reduce(
    (input, [gap, filler]) => input.replace(gap, (found) => filler.repeat(found.length)),
    text,
  );
  const tree = language.parser.parse(`${filled}\n`);
  const faults: SyntaxNode[] = [];
  let [depth, deepest] = [0, 0];
  tree.iterate({
    enter(found) {
      deepest = Math.max(deepest, ++depth);
      if (found.type.isError && deepest <= DEEPEST) faults.push(found.node);
    },
    leave: () => depth--,
  });
  if (deepest > DEEPEST) return undefined;
  const read: Read = (node) => (node ? text.slice(node.from, node.to) : '');
  const isType = (node: SyntaxNode) => language.roleOf(node, read) === 'type';
  const errors = faults.filter((fault) => !ancestorsOf(fault).some(isType)).length;
  return { language, text, root: tree.topNode, errors, read };
}

/** Gives nothing for a file that is binary, too long or too deep, or in a language with no parser here. */
export async function parse(path: string, text: string): Promise<Source | undefined> {
  const language = text.length <= LONGEST_PARSED && isReadable(text) ? await languageOf(path) : undefined;
  return language && parseAs(language, plainText(text));
}
