// How often a night runs the whole suite, with the real node:test. Needs a build.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { folder, git, loopx, root, time } from './measure.js';

const TODOS = Number(process.env.LOOPX_BENCH_TODOS ?? 8);
const MOST_RUNS = 18;

/** No Todo is concerned with this test, so it runs only with the whole suite. It notes the files that it saw. */
const WITNESS = `const { appendFileSync, readdirSync, readFileSync } = require('node:fs');
const texts = ['src', 'test'].flatMap((top) => readdirSync(top).map((name) => readFileSync(top + '/' + name, 'utf8')));
const seen = require('node:crypto').createHash('sha256').update(texts.join()).digest('hex');
require('node:test').test('witness', () => console.log('WHOLE RUN ' + seen));
`;

const AGENT = `id=$LOOPX_TODO_ID
[ -n "$id" ] || exit 0
echo "exports.next = (n) => n + 1; // $id" > src/$id.js
echo "require('node:test').test('$id', () => require('node:assert').equal(require('../src/$id.js').next(1), 2));" > test/$id.test.js
`;

export default function suiteRuns() {
  const [top, log] = [folder('suite-runs'), join(root, 'suite-runs.log')];
  for (const name of ['src', 'test']) folder(`suite-runs/${name}`);
  writeFileSync(join(top, 'src/start.js'), '');
  writeFileSync(join(top, 'test/witness.test.js'), WITNESS);
  for (const step of ['init -q', 'add -A', 'commit -qm Start']) git(top, step.split(' '));
  const todos = Array.from({ length: TODOS }, (_, n) => ({ id: `part${n}`, title: `Add part ${n}` }));
  writeFileSync(`${top}.yaml`, JSON.stringify({ goal: { id: 'ship', objective: 'Ship' }, todos }));
  const test = `echo RUN >> '${log}'; node --test >> '${log}'`;
  const flags = ['--plan', `${top}.yaml`, '--test', test, '-j', '4', '--sandbox', 'off', '--until-idle'];
  time(top, loopx('run', ...flags, '--', 'sh', '-c', AGENT), 10);

  const text = readFileSync(log, 'utf8');
  const [whole, all] = [text.match(/WHOLE RUN \w+/g), text.match(/RUN$/gm)];
  const repeated = whole.length - new Set(whole).size;
  const finished = git(top, ['grep', '-h', 'proves: true', 'loopx/state', '--', 'goals/ship/done']).split('\n').length;
  return [
    {
      work: `run: ${TODOS} Todos that each add a test, on 4 jobs`,
      measured: `${whole.length} whole runs of the suite, ${repeated} on files seen before, and ${all.length - whole.length} of selected tests; ${finished} proved`,
      target: `${MOST_RUNS} whole runs, and only that in the new clone repeated`,
      ok: whole.length <= MOST_RUNS && repeated === 1 && finished === TODOS,
    },
  ];
}
