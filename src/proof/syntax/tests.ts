/** The tests that a file declares. */

import { createHash } from 'node:crypto';
import type { SyntaxNode } from '@lezer/common';
import { mayAssert } from '../../core/proof/assertions.ts';
import type { Declared } from './language.ts';
import { walk } from './nodes.ts';
import { parse, type Source } from './source.ts';
import { lineFinder } from './text.ts';
import { tokensOf } from './tokens.ts';

export interface TestInFile {
  /** Outermost first: its groups, classes, modules or parent tests, and then its own name, all as they are written. */
  names: string[];
  /** Whether a name is put together at run time, so that the runner reports another one, or several. */
  generated: boolean;
  /** Whether it, or a group around it, is marked to be skipped whatever the machine. */
  skipped: boolean;
  line: number;
  endLine: number;
  /** The same for two tests that differ only in name, place, comments, formatting or a mark to skip. */
  digest: string;
  /** Whether it holds an assertion, or calls a function of its file that does. */
  asserts: boolean;
}

const wordsOf = (source: Source, body: SyntaxNode[]) =>
  body.flatMap((node) => tokensOf(source, node).map(({ text }) => text));

const digestOf = (words: string[]) => createHash('sha256').update(JSON.stringify(words)).digest('hex').slice(0, 16);

/** The names of the file's functions that assert, by themselves or through each other. One inside a test is that test's own. */
function assertingHelpers(source: Source): Set<string> {
  const { language, read, root } = source;
  const bodies: [name: string, code: string][] = [];
  walk(root, (node) => {
    if (language.declaredBy(node, read)?.body) return false;
    const body = language.bodyOf(node);
    const name = body && language.nameOf(node, read);
    if (name) bodies.push([name, wordsOf(source, [body]).join(' ')]);
    return true;
  });
  const helpers = new Set<string>();
  for (let known = -1; known < helpers.size; ) {
    known = helpers.size;
    for (const [name, code] of bodies) if (!helpers.has(name) && mayAssert(code, helpers)) helpers.add(name);
  }
  return helpers;
}

/** Gives nothing for a file that cannot be parsed. In one with a syntax error, it gives the tests that can be made out. */
export async function testsIn(path: string, text: string): Promise<TestInFile[] | undefined> {
  const source = await parse(path, text);
  if (!source) return undefined;
  const lineAt = lineFinder(source.text);
  const tests: TestInFile[] = [];
  let around: (Declared & { to: number })[] = [];
  let helpers: Set<string> | undefined;
  const asserts = (code: string) => {
    if (mayAssert(code)) return true;
    helpers ??= assertingHelpers(source);
    return mayAssert(code, helpers);
  };
  walk(source.root, (node) => {
    const declared = source.language.declaredBy(node, source.read);
    if (!declared) return;
    around = [...around.filter(({ to }) => to > node.from), { ...declared, to: node.to }];
    const words = declared.body && wordsOf(source, declared.body);
    if (words)
      tests.push({
        names: around.map(({ name }) => name),
        generated: around.some(({ generated }) => generated),
        skipped: around.some(({ skipped }) => skipped),
        line: lineAt(node.from),
        endLine: lineAt(node.from + source.read(node).trimEnd().length - 1),
        digest: digestOf(words),
        // A Go example is checked against its comment, and a test that is given by name has its body elsewhere.
        asserts: /^Example/.test(declared.name) || words.length < 2 || asserts(words.join(' ')),
      });
  });
  return tests;
}
