/** Saves the counts and failures of a vitest run for summary.js. Vitest's own JSON lacks timeouts' names and differences. */

import { writeFileSync } from 'node:fs';

const LINES_OF_A_FAILURE = 30;

function described(title, errors) {
  const text = errors.flatMap(({ message, diff, stack }) => [message, diff, stack?.match(/^ +at .*\.test\..*/m)?.[0]]);
  return [title, ...text.filter(Boolean).join('\n').split('\n').slice(0, LINES_OF_A_FAILURE)].join('\n');
}

export default class Reporter {
  onTestRunEnd(files, unhandledErrors) {
    const results = { passed: 0, skipped: 0, failures: [] };
    const noteErrors = (title, errors = []) => errors.length && results.failures.push(described(title, errors));
    for (const file of files) {
      const name = file.relativeModuleId;
      noteErrors(name, file.errors());
      for (const suite of file.children.allSuites()) noteErrors(`${name}: ${suite.fullName}`, suite.errors());
      for (const test of file.children.allTests()) {
        const { state, errors } = test.result();
        if (state === 'failed') results.failures.push(described(`${name}: ${test.fullName}`, errors));
        else results[state === 'passed' ? 'passed' : 'skipped'] += 1;
      }
    }
    noteErrors('outside any test', unhandledErrors);
    writeFileSync(process.env.RESULTS_FILE, JSON.stringify(results));
  }
}
