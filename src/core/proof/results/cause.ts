/** Tells from an error's words why a test failed. */

import type { Cause } from './report.ts';

/** The first that matches counts. An assertion comes first, since its message may quote any other error. */
const SIGNS: [Cause, RegExp][] = [
  [
    'assertion',
    /^[\w.]*(?:Assert\w*|ComparisonFailure)\b|^(?:Error: )?(?:expect[(.]|Snapshot )|^assert(?:ion)?\b|^Failed: DID NOT/,
  ],
  // JavaScript
  ['missing', /Cannot find (?:module|package)|Could not locate module|Failed to (?:load url|resolve import)/],
  ['missing', /not provide an export named|Named export .* not found|is not defined|is not a (?:function|constructor)/],
  ['missing', /\bENOENT\b|\bTS(?:2304|2305|2307|2339|2551|2552|2614|2724)\b/],
  // Python and Java
  ['missing', /^(?:ModuleNotFound|Import|Name|FileNotFound)Error\b|fixture '.*' not found|unexpected keyword argument/],
  ['missing', /^AttributeError: (?!'NoneType').* (?:has no|does not have the) attribute/],
  ['missing', /^[\w.]*(?:NoClassDefFound|ClassNotFound|NoSuchMethod|NoSuchField|FileNotFound)\w*\b/],
  // Go and Rust
  [
    'missing',
    /\bundefined: | undefined \(type |unknown field |no required module provides|is not in std|no non-test Go/,
  ],
  ['missing', /^error\[E0(?:405|412|422|425|432|433|531|560|583|599|609)\]|^error: (?:cannot find|couldn't read)/],
  ['missing', /[Nn]o such file or directory/],
  // JSON.parse throws a SyntaxError too, from code that compiled well.
  ['error', /^SyntaxError\b.*\bJSON\b/],
  ['compile', /^(?:Syntax|Indentation|Tab)Error\b|Transform failed|Parse failure|Failed to parse source|\bTS\d{4}\b/],
  ['compile', /Jest encountered an unexpected token|^error\[E\d+\]/],
];

/** The cause that the first line of an error gives, such as "TypeError: sum is not a function". */
export function causeOf(message: string, otherwise: Cause = 'error'): Cause {
  const [firstLine = ''] = message.trimStart().slice(0, 1000).split('\n');
  return SIGNS.find(([, sign]) => sign.test(firstLine))?.[0] ?? otherwise;
}

/** Whether a message quotes an error about a missing file or name, as a failed `doesNotThrow` does. */
export const quotesMissing = (message: string) =>
  SIGNS.some(([cause, sign]) => cause === 'missing' && sign.test(message));
