/** Makes one report of all that the runners gave, with no secret and no path of the work tree in it. */

import { isAbsolute, relative, sep } from 'node:path';
import { pathToFileURL } from 'node:url';
import { stripVTControlCharacters } from 'node:util';
import { causeOf } from '../../core/proof/results/cause.ts';
import type { ReportProblem, Runner, TestReport, TestResult } from '../../core/proof/results/report.ts';
import { clip } from '../../core/text.ts';
import type { RunnerOutput } from './read-records.ts';
import type { Failed } from './records.ts';

const MESSAGE_LENGTH = 2000;
const STACK_FRAME = /^\s+at .*(?:\n|$)/gm;
const NO_RUNNER = 'The check started no test runner that loopx knows. Name its JUnit files in `report`.';

interface Context {
  top: string;
  mask?(text: string): string;
}

/** Calls `change` once for each distinct text, since files and groups repeat for every test. */
function remembering(change: (text: string) => string) {
  const known = new Map<string, string>();
  return (text: string) => known.get(text) ?? (known.set(text, change(text)).get(text) as string);
}

function translator({ top, mask = (text) => text }: Context) {
  const folders = [`${pathToFileURL(top).href}/`, top + sep];
  // Without the tree's own path, a name is the same in every work tree.
  const clean = remembering((text) =>
    mask(
      folders.reduce((rest, each) => rest.replaceAll(each, ''), stripVTControlCharacters(text)).replaceAll(top, '.'),
    ),
  );
  const pathOf = remembering((file) => (isAbsolute(file) ? relative(top, file) : file).replaceAll(sep, '/'));
  const failureOf = ({ message = '', cause, otherwise }: Failed) => {
    const text = clip(clean(message).replace(STACK_FRAME, '').trim(), MESSAGE_LENGTH);
    return { message: text, cause: cause ?? causeOf(text, otherwise) };
  };
  return {
    tests: ({ runner = 'junit', tests }: RunnerOutput) =>
      tests.map(
        (test): TestResult => ({
          runner,
          file: pathOf(test.file ?? ''),
          names: test.names.map(clean),
          status: test.status,
          ...(test.line && { line: test.line }),
          ...(test.flaky && test.status === 'passed' && { flaky: true }),
          ...(test.status === 'failed' && failureOf(test)),
        }),
      ),
    problems: ({ runner, problems }: RunnerOutput) =>
      problems.map((problem): ReportProblem => {
        const { message, cause } = failureOf(problem);
        return {
          kind: problem.kind,
          message,
          ...(runner && { runner }),
          ...(problem.file && { file: pathOf(problem.file) }),
          ...(problem.kind === 'load_failed' && { cause }),
        };
      }),
  };
}

/** A runner that is read directly may write one of the JUnit files too. Its tests count once. */
function withoutCopies(tests: TestResult[]): TestResult[] {
  if (!tests.some(({ runner }) => runner === 'junit')) return tests;
  const spellings = ({ names }: TestResult) => [names.at(-1), ...[' ', ' > ', '/', '::'].map((by) => names.join(by))];
  const known = new Set(tests.filter(({ runner }) => runner !== 'junit').flatMap(spellings));
  return tests.filter(
    ({ runner, names, status }) => runner !== 'junit' || status === 'failed' || !known.has(names.at(-1)?.trim()),
  );
}

export function reportOf(outputs: RunnerOutput[], context: Context): TestReport {
  if (outputs.length === 0) return { runners: [], tests: [], problems: [{ kind: 'missing', message: NO_RUNNER }] };
  const translate = translator(context);
  return {
    runners: [...new Set(outputs.flatMap(({ runner }): Runner | [] => runner ?? []))],
    tests: withoutCopies(outputs.flatMap(translate.tests)),
    problems: outputs.flatMap(translate.problems),
  };
}
