import { plural } from '../../text.ts';
import { problemText } from './failures.ts';
import type { TestReport, TestStatus } from './report.ts';

/** What a person must know about a check before they trust it, from a run in which it passed. */
export function blindSpotOf(check: string, { runners, tests, problems }: TestReport): string | undefined {
  const problem = problems.find(({ kind, file }) => kind !== 'missing' || file);
  if (problem) return `Check "${check}" does not tell about every test. ${problemText(problem)}`;
  if (runners.length === 0)
    return `Check "${check}" gives no result for each test, so its exit code is all there is. If it runs tests, name their JUnit files under "report".`;
  if (tests.some(({ status }) => status === 'passed')) return undefined;
  return `Check "${check}" runs no test, so its passing proves nothing.`;
}

/** How many tests a check ran when it passed. A suite may skip those that lack a service, and only the count shows that. */
export function tallyOf(check: string, { tests }: TestReport): string | undefined {
  const count = (wanted: TestStatus) => tests.filter(({ status }) => status === wanted).length;
  const [passed, skipped] = [count('passed'), count('skipped')];
  return passed
    ? `Check "${check}" passes ${plural(passed, 'test')}${skipped ? ` and skips ${skipped}` : ''}.`
    : undefined;
}
