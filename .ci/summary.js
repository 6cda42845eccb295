/**
 * Reads vitest's JSON reports, repeats each failure, and counts the tests.
 * The failures come last, because a CI service may keep only the end of a long log.
 */

import { readFileSync } from 'node:fs';
import { basename, relative } from 'node:path';

const LINES_OF_A_FAILURE = 25;

const count = { passed: 0, failed: 0, skipped: 0 };

function reportFailure(title, message) {
  count.failed += 1;
  console.log(`FAILED ${title}\n${message.split('\n').slice(0, LINES_OF_A_FAILURE).join('\n')}\n`);
}

for (const report of process.argv.slice(2)) {
  for (const file of JSON.parse(readFileSync(report, 'utf8')).testResults) {
    const place = `in the ${basename(report, '.json')} pass: ${relative('.', file.name)}`;
    const failedBefore = count.failed;
    for (const test of file.assertionResults) {
      if (test.status === 'failed') reportFailure(`${place}: ${test.fullName}`, test.failureMessages.join('\n'));
      else count[test.status === 'passed' ? 'passed' : 'skipped'] += 1;
    }
    // A file also fails when it cannot be loaded, or when one of its hooks throws.
    if (file.status === 'failed' && count.failed === failedBefore) reportFailure(place, file.message);
  }
}

console.log(`${count.passed} passed, ${count.failed} failed${count.skipped ? `, ${count.skipped} skipped` : ''}`);
