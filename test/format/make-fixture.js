// Makes the fixture of format 2 in test/fixtures with the built program, and lists the fields of that format which it lacks.
// Run it before the release that brings the format, and never after: npm run build && node test/format/make-fixture.js
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { parseAllDocuments } from 'yaml';
import { Site } from '../faults/site.js';

const [target = 'test/fixtures/format-2'] = process.argv.slice(2);

const FILES = {
  'test.sh': 'for file in test/*.sh; do sh "$file" || exit 1; done\n',
  'old.sh': 'true\n',
  'config.yaml': 'checks:\n  test: { run: sh test.sh, files: ["test/**"] }\n',
  'agent.sh': `cat > /dev/null
echo '{ "cost_usd": 0.25, "input_tokens": 1000, "output_tokens": 100 }' > "$LOOPX_USAGE_FILE"
result() { echo "$1" > "$LOOPX_RESULT_FILE"; }
case $LOOPX_TURN_KIND-$LOOPX_TODO_ID in
  review-*) result 'verdict: approve' ;;
  audit-*) result 'findings: [{ item: 1, met: true, saw: The file is there }]' ;;
  *-a) touch "$LOOPX_GOAL_ID.txt"; echo "test -f $LOOPX_GOAL_ID.txt" > "test/$LOOPX_GOAL_ID.sh" ;;
  *-b) echo 'exit 0' > test/old.sh; result 'check_change: The old test is outdated' ;;
  *) echo "$LOOPX_TURN_ID" > notes.txt; result 'wip: true' ;;
esac
`,
  'audited.yaml': `goal: { id: audited, objective: Add a file, acceptance: [The file exists] }
todos:
  - { id: a, title: Add the file and its test, prove: true, checks: [test] }
  - { id: b, title: Replace the old test }
`,
  'ship.yaml': `goal: { id: ship, objective: Ship it, max_turns: 2, stall: 5m }
todos:
  - { id: a, title: Finish at once }
  - { id: c, title: Never finish }
  - { id: d, title: Wait for an answer }
gates:
  - { id: g, question: Which name?, options: [one, two], blocks: [d] }
`,
};

async function tellStory(site) {
  const sh = (line) => execFileSync('sh', ['-ec', line], { cwd: site.path('first'), env: site.env });
  for (const [name, text] of Object.entries(FILES)) writeFileSync(site.path(name), text);
  sh('mkdir -p test .loopx; cp ../test.sh .; cp ../old.sh test; cp ../config.yaml .loopx; git add -A');
  sh('git commit -qm Start; git push -q origin HEAD');
  const loopx = (line, ...more) => site.ok('first', ...line.split(' '), ...more);
  const run = (flags) => loopx(`run --until-idle --budget 20 ${flags} -- sh`, site.path('agent.sh'));
  await run('--plan ../audited.yaml --review');
  await run('--plan ../ship.yaml');
  await loopx('goal note --goal-id ship', 'Keep the notes short');
  await loopx('gate answer g one --goal-id ship --as-person');
  await loopx('gate answer g two --goal-id ship --as-person --replace');
}

/** The paths of the properties that a schema marks as format 2. */
const markedIn = (schema, path) =>
  Object.entries(schema.items?.properties ?? schema.properties ?? {}).flatMap(([key, property]) =>
    property['x-format'] ? `${path}.${key}` : markedIn(property, `${path}.${key}`),
  );

const pathsIn = (value, path) =>
  Array.isArray(value)
    ? value.flatMap((item) => pathsIn(item, path))
    : [
        path,
        ...Object.entries(typeof value === 'object' ? value : {}).flatMap(([key, each]) =>
          pathsIn(each, `${path}.${key}`),
        ),
      ];

const FILES_OF = {
  settings: /^loopx\.yaml/,
  goal: /goal\.yaml/,
  progress: /progress\.yaml/,
  agent: /\/agents\//,
  todo: /\/(todos|done)\//,
  gate: /\/gates\//,
  pull: /\/pulls\//,
  evidence: /\/evidence\//,
};

/** The marked properties that no commit of the state holds. */
function missingFields(git) {
  const blobs = git('rev-list', '--objects', 'loopx/state')
    .split('\n')
    .map((line) => line.split(' '));
  return Object.entries(FILES_OF).flatMap(([kind, pattern]) => {
    const texts = blobs
      .filter(([, path = '']) => pattern.test(path) && path.endsWith('.yaml'))
      .map(([oid]) => git('show', oid));
    const held = texts.flatMap((text) => parseAllDocuments(text)).flatMap((document) => pathsIn(document.toJS(), kind));
    return markedIn(JSON.parse(readFileSync(`schemas/${kind}.schema.json`, 'utf8')), kind).filter(
      (path) => !held.includes(path),
    );
  });
}

await Site.with({ remote: true }, async (site) => {
  const now = new Date().toISOString();
  site.env.LOOPX_NOW = now;
  await tellStory(site);
  const git = (...args) => site.git('remote.git', ...args);
  const stream = `${git('fast-export', 'loopx/state')}\n`;
  assert.ok(
    !stream.includes(site.root) && !stream.split(/[^\w.-]/).includes(hostname()),
    'the state names this machine',
  );
  const answers = { export: await site.ok('first', 'export') };
  writeFileSync(`${target}.fast-export`, stream);
  writeFileSync(`${target}.json`, `${JSON.stringify({ now, answers })}\n`);
  console.log(`Wrote ${target}.fast-export and .json. They lack: ${missingFields(git).join(', ') || 'nothing'}`);
});
