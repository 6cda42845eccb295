// Comparing the reports of two runs of a large suite.
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { build } from 'rolldown';
import { ms, root, sideBySide } from './measure.js';

const TESTS = 50_000;

/** The rule is not among the library's exports, so it is bundled here. */
async function loadRule() {
  const file = join(root, 'compare.mjs');
  const input = fileURLToPath(new URL('../src/core/proof/results/compare.ts', import.meta.url));
  await build({ input, output: { file } });
  return import(pathToFileURL(file).href);
}

/** Of every ten tests, one has a generated name, one moves to another file, and one shares its name with all its like. */
function report(run) {
  const tests = Array.from({ length: TESTS }, (_, n) => {
    const test = { runner: 'vitest', file: `test/part-${n % 499}.test.js`, status: 'passed', digest: `body-${n}` };
    const names = ['the parser', `reads the sample ${n.toString(26).replace(/\d/g, (digit) => 'qrstuvwxyz'[digit])}`];
    if (n % 10 === 0) return { ...test, names: [...names, `at ${1_700_000_000_000 + run * TESTS + n}`] };
    if (n % 10 === 1) return { ...test, names, file: `test/moved-${run}.test.js` };
    return n % 10 === 2 ? { ...test, file: 'test/same.test.js', names: ['works'] } : { ...test, names };
  });
  return { tests };
}

export default async function results() {
  const { compareReports } = await loadRule();
  const [before, after] = [report(0), report(1)];
  after.tests.pop();
  let found;
  const compare = () => {
    const began = performance.now();
    found = compareReports(before, after);
    return performance.now() - began;
  };
  const took = sideBySide({ compare }, 5).compare;
  return [
    {
      work: `comparing two reports of ${TESTS.toLocaleString('en')} tests`,
      measured: ms(took),
      target: '1 s',
      ok: took < 1000 && found.lost.length === 1 && found.added.length === 0,
    },
  ];
}
