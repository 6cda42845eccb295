/** What differs from one language to the next. Each file in languages/ fills this in. */

import type { Parser, SyntaxNode } from '@lezer/common';
import type { Edit } from './text.ts';

/** The source text of a node, or '' for none. */
export type Read = (node: SyntaxNode | null | undefined) => string;

/** Only `code` runs. `layout` is comments and optional punctuation, and `test` is a test inside a file of code. */
export type Role = 'code' | 'type' | 'test' | 'layout';

/** In the order in which an honest test is likely to notice them. */
export const BREAK_KINDS = ['function', 'result', 'condition', 'hunk', 'statement', 'operator'] as const;

export type BreakKind = (typeof BREAK_KINDS)[number];

export interface PossibleBreak {
  kind: BreakKind;
  /** The break is used only if some of this node has changed. */
  node: SyntaxNode;
  change: string;
  edit: Edit;
}

/** A test, or a group of tests. */
export interface Declared {
  name: string;
  /** The nodes that say what a test does, leaving out its name. A group has none. */
  body?: SyntaxNode[];
  generated?: boolean;
  skipped?: boolean;
}

export interface Language {
  parser: Parser;
  /**
   * Valid syntax that the grammar lacks. The parser sees each match filled with the character given, so offsets stay
   * as they are. Everything else reads the real text.
   */
  gaps: [RegExp, string][];
  /** Whether an unused name can stop the build. */
  rejectsUnusedNames?: boolean;
  /** The role of a node and all that is in it, where that is not its parent's. */
  roleOf(node: SyntaxNode, read: Read): Role | undefined;
  /** One spelling for a token that formatters write in several ways. */
  spelling?(node: SyntaxNode, text: string): string;
  /** The body, if the node is a function. */
  bodyOf(node: SyntaxNode): SyntaxNode | null;
  /** The name by which a function is called. */
  nameOf(fn: SyntaxNode, read: Read): string;
  /** What is called, if the node is a call. */
  calleeOf(node: SyntaxNode, read: Read): SyntaxNode | null;
  /** Whether a function runs with the code around it, though no call names it. */
  runsAtOnce?(fn: SyntaxNode, read: Read): boolean;
  /** Whether a node outside all functions runs only when the file is started as a program. */
  runsOnlyAsProgram?(node: SyntaxNode, read: Read): boolean;
  /** Whether a node is a name at the place where it is given a meaning. */
  defines(node: SyntaxNode): boolean;
  /** The ways to break one node, apart from those of the nodes in it. */
  breaksOf(node: SyntaxNode, read: Read): PossibleBreak[];
  /** The test or group that a node declares. */
  declaredBy(node: SyntaxNode, read: Read): Declared | undefined;
}
