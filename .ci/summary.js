/** Repeats the failures that reporter.js saved, because a CI service may keep only the end of a log, and counts the tests. */

import { existsSync, readFileSync } from 'node:fs';
import { basename } from 'node:path';

const UNFINISHED = { passed: 0, skipped: 0, failures: ['The tests did not run to their end.'] };

let [passed, failed, skipped] = [0, 0, 0];
for (const file of process.argv.slice(2)) {
  const results = existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')) : UNFINISHED;
  for (const failure of results.failures) console.log(`FAILED in the ${basename(file, '.json')} pass: ${failure}\n`);
  passed += results.passed;
  failed += results.failures.length;
  skipped += results.skipped;
}
console.log(`${passed} passed, ${failed} failed${skipped ? `, ${skipped} skipped` : ''}`);
