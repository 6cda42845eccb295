import { problemText } from './failures.ts';
import type { TestReport } from './report.ts';

/** What a person must know about a check before they trust it, from a run in which it passed. */
export function blindSpotOf(check: string, { runners, tests, problems }: TestReport): string | undefined {
  const problem = problems.find(({ kind, file }) => kind !== 'missing' || file);
  if (problem) return `Check "${check}" does not tell about every test. ${problemText(problem)}`;
  if (runners.length === 0)
    return `Check "${check}" gives no result for each test, so its exit code is all there is. If it runs tests, name their JUnit files under "report".`;
  if (tests.some(({ status }) => status === 'passed')) return undefined;
  return `Check "${check}" runs no test, so its passing proves nothing.`;
}
