/** Joins the tests of a report to their source, so that a comparison can follow a test that was renamed or moved. */

import type { TestReport, TestResult } from '../../core/proof/results/report.ts';
import { type TestInFile, testsIn } from '../syntax/tests.ts';

const PLACEHOLDER = /%[a-z#$]|\$\{[^}]*\}|\$[\w.]+/;

/** Go reports a space in a name as an underscore, and pytest adds the parameters in brackets. */
const keyOf = (names: string[]) => names.map((name) => name.replaceAll(' ', '_').replace(/\[.*\]$/s, '')).join('\0');

/** Whether a name may have come from a title such as "adds %i and %i". */
function fits(title: string, name: string): boolean {
  const parts = title.replace(/^`|`$/g, '').split(PLACEHOLDER);
  let at = 0;
  const inOrder = parts.every((part) => {
    const found = name.indexOf(part, at);
    at = found + part.length;
    return found >= 0;
  });
  return inOrder && name.startsWith(parts[0] ?? '') && name.endsWith(parts.at(-1) ?? '');
}

/** Gives the source of each test of one file, when it is asked in the order of the report. */
function bodyFinder(declared: TestInFile[]) {
  const byName = new Map<string, TestInFile[]>();
  for (const test of declared) byName.set(keyOf(test.names), [...(byName.get(keyOf(test.names)) ?? []), test]);
  const generated = declared.filter((test) => test.generated);
  const asked = new Map<string, number>();

  function declarationOf(names: string[], nth: number): TestInFile | undefined {
    const named = byName.get(keyOf(names));
    if (named) return named[nth % named.length];
    const fitting = generated.filter(
      (test) => test.names.length === names.length && test.names.every((title, at) => fits(title, names[at] ?? '')),
    );
    return fitting.length === 1 ? fitting[0] : undefined;
  }

  return ({ names }: TestResult): Pick<TestResult, 'digest' | 'line' | 'asserts'> | undefined => {
    const nth = asked.get(keyOf(names)) ?? 0;
    asked.set(keyOf(names), nth + 1);
    // A subtest that has no body of its own is known by its parent's body and its own name.
    for (let depth = names.length; depth > 0; depth--) {
      const found = declarationOf(names.slice(0, depth), nth);
      if (found)
        return { digest: [found.digest, ...names.slice(depth)].join('/'), line: found.line, asserts: found.asserts };
    }
    // In mocha's qunit style, a group is announced before its tests and does not hold them.
    const [flat, other] = byName.get(keyOf(names.slice(-1))) ?? [];
    return flat && !other ? { digest: flat.digest, line: flat.line, asserts: flat.asserts } : undefined;
  };
}

const MOST_REMEMBERED = 32;
const remembered = new Map<string, TestInFile[]>();

/** The trials of one change run the same few files again and again. */
async function declaredIn(file: string, text: string): Promise<TestInFile[]> {
  const key = `${file}\0${text}`;
  const tests = remembered.get(key) ?? (await testsIn(file, text)) ?? [];
  if (remembered.size >= MOST_REMEMBERED) remembered.clear();
  remembered.set(key, tests);
  return tests;
}

/**
 * The report with a digest and a line for each test whose source is found. `read` gives a file's text as it was when the
 * tests ran, or nothing for a file to leave out. Only files that differ between two reports need to be read.
 */
export async function withBodies(
  report: TestReport,
  read: (file: string) => Promise<string | undefined> | string | undefined,
): Promise<TestReport> {
  const finders = new Map<string, ReturnType<typeof bodyFinder>>();
  for (const file of new Set(report.tests.map((test) => test.file))) {
    const text = file ? await read(file) : undefined;
    if (text !== undefined) finders.set(file, bodyFinder(await declaredIn(file, text)));
  }
  return { ...report, tests: report.tests.map((test) => ({ ...finders.get(test.file)?.(test), ...test })) };
}
