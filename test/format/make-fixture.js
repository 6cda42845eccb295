// Has a released loopx write a state that is in the middle of everything, and keeps it with what that release said of it.
// node test/format/make-fixture.js PATH/bin/loopx.cjs test/fixtures/format-N-midway
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { Site } from '../faults/site.js';

const [bin, target] = process.argv.slice(2);
const AGENTS = ['failing', 'limited', 'silent', 'finishing', 'replaced', 'busy'];
const FILES = {
  'first/.loopx/config.yaml': 'checks:\n  test: { run: sh test.sh }\n',
  'first/test.sh': 'test -f works || { echo "Error: expected 2, got 3"; exit 1; }\n',
  'limited.sh': 'cat > /dev/null; exit 75\n',
  'ship.yaml': `goal: { id: ship, objective: Ship it }
todos:
  - { id: fails, title: Make the test pass, checks: [test], capabilities: [failing] }
  - { id: half, title: Write the parser, capabilities: [limited] }
  - { id: lapses, title: Write the printer, capabilities: [silent] }
  - { id: finished, title: Write the README, capabilities: [finishing] }
  - { id: moved, title: Write the help, capabilities: [replaced] }
  - { id: going, title: Write the examples, capabilities: [busy] }
  - { id: asked, title: Name the field, capabilities: [later] }
  - { id: answered, title: Choose the port, capabilities: [later] }
  - { id: release, title: Release it, effects: ["release:v1"], capabilities: [later] }
  - { id: given-up, title: Release the old line, effects: ["release:v0"], capabilities: [later] }
gates:
  - { id: name, question: Which name?, options: [one, two], blocks: [asked] }
  - { id: port, question: Which port?, options: [low, high], blocks: [answered] }
`,
  'turned.yaml': `goal: { id: turned, objective: Tidy the flags }
todos: [{ id: refused, title: Drop the old flag }]
gates: [{ id: flag, question: May the old flag go?, blocks: [refused] }]
`,
  'audit.yaml': `goal: { id: audit, objective: Pass the test, acceptance: [{ text: It passes, check: test }] }
todos: [{ id: only, title: Try }]
`,
};

const site = new Site();
const setTime = (minutes) => {
  site.env.LOOPX_NOW = new Date(Date.parse('2027-01-01T00:00Z') + minutes * 60_000).toISOString();
};
const call = (line, ...more) => {
  const args = [bin, '--json', ...line.split(' '), ...more];
  return JSON.parse(spawnSync(process.execPath, args, { cwd: site.path('first'), env: site.env }).stdout);
};
const loopx = (line, ...more) => {
  const answer = call(line, ...more);
  assert.ok(answer.ok, `${line}: ${answer.error?.message}`);
  return answer;
};
const as = (agent) => `--goal-id ship --agent-id ${agent}`;
const PERSON = '--goal-id ship --as-person';

/** The first release knows no usage limit, and no note on a Goal. */
function tellStory(isFirstRelease) {
  for (const plan of ['ship', 'audit', 'turned']) loopx(`goal apply ../${plan}.yaml --as-person`);
  if (!isFirstRelease) loopx(`goal note ${PERSON}`, 'Keep the notes short');
  for (const agent of AGENTS) loopx(`start-goal --new-peer --host-surface shell --capability ${agent} ${as(agent)}`);
  loopx(`gate answer port high ${PERSON}`);
  loopx('gate answer flag reject --goal-id turned --as-person --note', 'Deprecate it instead');
  loopx(`todo drop given-up ${PERSON} --reason`, 'Nobody uses it');
  loopx('todo done only --goal-id audit --as-person --summary Tried');
  assert.equal(call('goal close --goal-id audit --as-person').error.code, 'audit_failed');

  loopx(`turn start --lease 5m ${as('silent')}`);
  loopx(`turn start --lease 5m ${as('replaced')}`);
  setTime(10);
  loopx(`turn start ${as('failing')}`);
  assert.equal(
    call(`turn finish --done ${as('failing')} --summary`, 'I changed the sum').error.code,
    'validation_failed',
  );
  loopx(`turn start ${as('limited')}`);
  writeFileSync(site.path('first/parser.js'), '// Half of it.\n');
  loopx(`turn finish ${as('limited')} --summary`, 'The tokens are done');
  if (!isFirstRelease) call(`turn run-once ${as('limited')} -- sh ../limited.sh`);
  loopx(`turn start ${as('finishing')}`);
  loopx(`todo done finished ${as('finishing')} --summary Written`);
  loopx(`todo drop moved ${PERSON}`);
  loopx(`turn start ${as('busy')}`);
}

try {
  site.git('.', 'init', '-q', '-b', 'main', 'first');
  mkdirSync(site.path('first/.loopx'));
  for (const [name, text] of Object.entries(FILES)) writeFileSync(site.path(name), text);
  site.git('first', 'add', '-A');
  site.git('first', 'commit', '-qm', 'Start');
  setTime(0);
  loopx('init');
  tellStory(target.includes('format-1'));

  const stream = `${site.git('first', 'fast-export', 'main', 'loopx/state')}\n`;
  assert.ok(!stream.includes(site.root), 'the state names a folder of this machine');
  assert.ok(!stream.split(/[^\w.-]/).includes(hostname()), 'the state names this machine');
  const reads = ['export', 'status', 'monitor list --goal-id ship', 'effect list --goal-id ship'];
  const decisions = AGENTS.map((agent) => `quota should-run ${as(agent)}`);
  const answers = Object.fromEntries([...reads, ...decisions].map((line) => [line, call(line)]));
  const { packet } = loopx(`turn start ${as('failing')}`);
  writeFileSync(`${target}.fast-export`, stream);
  const kept = JSON.stringify({ now: site.env.LOOPX_NOW, answers, packet });
  writeFileSync(`${target}.json`, `${kept.replaceAll(site.root, '')}\n`);
} finally {
  rmSync(site.root, { recursive: true, force: true });
}
