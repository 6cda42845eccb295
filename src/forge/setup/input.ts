/** The flags that the set-up of every forge takes. */

import { invalid } from '../../core/errors.ts';
import type { ForgeName } from '../../core/forge.ts';
import { unique } from '../../core/model.ts';
import { printable } from '../../core/text.ts';

const LONGEST_LABEL = 50;

export const usageError = (forge: ForgeName, message: string) =>
  invalid('invalid_input', message, `loopx ${forge} setup --help`);

/** Logins as people type them: several to a flag, and perhaps with an at sign. */
export function namesIn(typed: string[] | undefined): string[] | undefined {
  const names = typed?.flatMap((each) => each.split(/[\s,]+/)).filter(Boolean);
  return names && unique(names.map((name) => name.replace(/^@/, '')));
}

/** The label stands in a filter that is split at commas, and in a workflow, where `${{` would start an expression. */
export function labelOf(typed: string, forge: ForgeName): string | undefined {
  const label = typed.trim();
  if ([...label].length > LONGEST_LABEL || printable(label) !== label || /[,\n\t\u2028\u2029]|\$\{\{|\}\}/.test(label))
    throw usageError(
      forge,
      `A label is one line of at most ${LONGEST_LABEL} characters, with no comma and no double braces.`,
    );
  return label || undefined;
}
