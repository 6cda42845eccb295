import { readFileSync, statSync } from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Jobs } from '../../src/engine/supervisor/jobs.ts';
import { isRunning } from '../runner/support.js';
import { soakTest } from '../support/soak.js';
import {
  branches,
  calls,
  filesOn,
  fresh,
  homeFile,
  INTO,
  landed,
  night,
  openGates,
  planFile,
  run,
  scripted,
  started,
  until,
} from './support.js';

test('a usage limit is a wait and no failure', async () => {
  const { world, repo, code, goals, again } = await night({
    steps: { a: [`usage '{"retry_at":"2099-01-01T00:00:00Z"}'; exit 75`, 'touch a.txt'] },
  });
  expect(goals[0].waiting_on).toMatchObject([{ what: expect.stringContaining('usage limit') }]);
  expect([await openGates(repo), calls(world)]).toEqual([[], ['a']]);

  const hoursSpent = async () => {
    const { limited, outside } = (await repo.ok('goal report')).timeline.seconds;
    return [limited, outside].map((seconds) => Math.round(seconds / 3600));
  };
  world.advance({ hours: 24 });
  expect(await hoursSpent()).toEqual([24, 0]);

  world.advance({ hours: 8 * 24 });
  await again();
  expect(landed(code)).toEqual(['a']);
  expect(await hoursSpent()).toEqual([8 * 24, 0]);
});

const WEEKLY = `echo "You've hit your weekly limit · try again in 3 days"`;

test.each([
  ['prints it', { steps: { a: [WEEKLY, 'touch a.txt'] } }, ['a']],
  ['sends it to the summary file', { steps: { a: [`${WEEKLY} > "$LOOPX_SUMMARY_FILE"`, 'touch a.txt'] } }, ['a']],
  [
    'has unfinished work',
    { steps: { a: ['touch a.txt; result "wip: true"', WEEKLY, 'echo more > a.txt'] } },
    ['a', 'a'],
  ],
])('a host at its limit that %s, changes nothing and exits 0 waits for the reset', async (_how, given, called) => {
  const { world, repo, code, goals, again } = await night(given);
  expect(goals[0].waiting_on).toMatchObject([{ what: expect.stringContaining('usage limit') }]);
  expect([await openGates(repo), calls(world)]).toEqual([[], called]);

  world.advance({ hours: 71 });
  await again();
  expect(calls(world)).toEqual(called);

  world.advance({ hours: 2 });
  await again();
  expect(landed(code)).toEqual(['a']);
});

soakTest('a turn that does something and ends on a limit message is at no limit', async () => {
  const { code, said } = await night({
    todos: ['edits', 'commits', 'deletes', 'goes-on', 'notes', 'answers'],
    files: { 'old.txt': '' },
    steps: {
      edits: `touch edits.txt; ${WEEKLY}`,
      commits: `touch commits.txt; git add -A; git commit -qm Work; ${WEEKLY}`,
      deletes: `rm old.txt; ${WEEKLY}`,
      'goes-on': ['echo 1 > on.txt; result "wip: true"', `echo 2 > on.txt; ${WEEKLY}`],
      notes: [`loopx todo note notes Looked; ${WEEKLY}`, 'touch notes.txt'],
      answers: [`result "wip: true"; ${WEEKLY}`, 'touch answers.txt'],
    },
    hooks: { relay: async () => ({ ok: true }) },
  });
  expect(said).not.toContain('usage limit');
  expect(landed(code)).toEqual(expect.arrayContaining(['edits', 'commits', 'deletes', 'goes-on']));
});

test('a spent budget stops new turns and asks', async () => {
  const costly = (id) => `touch ${id}.txt; usage '{"cost_usd":3,"input_tokens":1000}'`;
  const { repo, code, cost_usd, again } = await night({
    todos: ['a', 'b', 'c'],
    steps: { a: costly('a'), b: costly('b'), c: costly('c') },
    input: { budget_usd: 5 },
  });
  const [gate] = await openGates(repo);
  expect([cost_usd, landed(code)]).toEqual([6, ['a', 'b']]);
  expect(gate.question).toContain('The budget of $5.00 is spent ($6.00 so far)');
  expect((await repo.text('status')).out).toContain('$6.00 of $5.00');

  await repo.ok(`gate answer ${gate.id} approve --as-person`);
  await again();
  expect(landed(code)).toEqual(['a', 'b', 'c']);
});

test('a Todo that never ends reaches a person, and other work goes on', async () => {
  const { world, repo, code } = await night({
    todos: ['a', 'b'],
    config: { max_turns: 2 },
    steps: { a: 'echo $call > a.txt; result "done: false"' },
  });
  expect(await openGates(repo)).toMatchObject([
    { blocks: ['a'], question: expect.stringContaining('has had 2 turns') },
  ]);
  expect([calls(world).toSorted(), landed(code)]).toEqual([['a', 'a', 'b'], ['b']]);
  expect(code.git('show loopx/work/ship/a:a.txt')).toBe('2');
});

test('an agent that keeps failing is quoted in a Gate, and nothing is replanned', async () => {
  const { world, repo } = await night({ steps: { a: 'echo "Invalid API key"; exit 1' } });
  expect(await openGates(repo)).toMatchObject([{ question: expect.stringContaining('Invalid API key') }]);
  expect(new Set(calls(world))).toEqual(new Set(['a']));
});

test('a pause that ends while the supervisor looks at the state is not slept through', async () => {
  const { mayStart } = Jobs.prototype;
  const spy = vi.spyOn(Jobs.prototype, 'mayStart').mockImplementation(function () {
    const answer = mayStart.call(this);
    while (!this.isAnyBusy && Date.now() <= this.pausedUntil);
    return answer;
  });
  onTestFinished(() => spy.mockRestore());
  const stop = new AbortController();
  const { code } = await night({
    steps: { a: ['exit 1', 'touch a.txt'] },
    // With nothing to wake it, the supervisor sleeps for at least a minute.
    input: { until_idle: false, max_time: '55s' },
    hooks: {
      pace: { backoffMs: 1500, pollMs: 600_000 },
      signal: stop.signal,
      on_event: ({ kind }) => kind === 'landed' && stop.abort(),
    },
  });
  expect(landed(code)).toEqual(['a']);
});

test('a planner is told why its last plan was refused', async () => {
  const replan = [`result 'todos: [{ id: a, title: A, depends_on: [zz] }]'`, 'result "question: Why?"'];
  const { world } = await night({ todos: [], steps: { replan } });
  expect(homeFile(world, 'packet-replan-2')).toContain('has no Todo "zz"');
});

test('an agent that removes or replaces .git loses no work, and a repository around the work tree is left alone', async () => {
  const { world, code } = await night({
    todos: ['a', 'b'],
    steps: { a: 'git init -q "$HOME/.cache"; rm .git; touch a.txt', b: 'rm .git; git init -q; touch b.txt' },
  });
  expect([landed(code), calls(world), world.at('.cache').git('ls-files')]).toEqual([['a', 'b'], ['a', 'b'], '']);
});

soakTest('an agent may commit, call loopx and linger, and what it leaves running is ended', async () => {
  const { world, repo, code } = fresh({ config: {} });
  const step = `touch a.txt; git add -A; git commit -qm Mine; touch "$(git rev-parse --git-dir)/index.lock"
setsid sleep 600 & echo $! > "$HOME/daemon"
loopx todo note a "Chose the short name"; loopx gate answer g approve 2> "$HOME/refusal"
loopx turn finish --summary Early --retry-at soon 2> "$HOME/bad-time"
loopx turn finish --done --summary "Said through loopx"; sleep 600`;
  await started(repo, ['run', '--until-idle', '--plan', planFile(repo, ['a']), '--', ...scripted(world, { a: step })])
    .done;

  expect(code.git('log -1 --format=%B', INTO)).toMatch(/^Mine\n/);
  expect((await repo.ok('todo show a')).todo.summary).toBe('Said through loopx');
  expect((await repo.ok('todo show a')).todo.notes[0]).toMatchObject({ by: 'job-1', text: 'Chose the short name' });
  expect(homeFile(world, 'refusal')).not.toBe('');
  expect(homeFile(world, 'bad-time')).toContain('soon');
  expect(isRunning(Number(homeFile(world, 'daemon')))).toBe(false);
});

test('an agent has no forge token, a check has no key, and a credential is never pushed', async () => {
  const made = fresh({ config: { checks: { test: { run: 'test -z "$MODEL_API_KEY$GH_TOKEN"' } } } });
  const repo = made.repo.with({ MODEL_API_KEY: 'model-key-0123456789', GH_TOKEN: 'forge-token-0123456789' });
  const steps = {
    a: [
      'echo "$MODEL_API_KEY $GH_TOKEN." | tee .env "$HOME/seen" "$LOOPX_SUMMARY_FILE"',
      'rm .env; touch a.txt; loopx turn finish --done --summary "Used $MODEL_API_KEY"',
    ],
  };
  const { said, events } = await run(repo, { plan: planFile(repo, ['a']), command: scripted(made.world, steps) });

  expect(homeFile(made.world, 'seen')).toBe('model-key-0123456789 .\n');
  expect(said).toContain('seems to hold the value of the variable MODEL_API_KEY');
  expect(landed(made.code)).toEqual(['a']);
  expect(made.code.git('cat-file --batch-all-objects --batch')).not.toContain('model-key-0123456789');
  const { log } = events.find(({ kind }) => kind === 'started');
  expect([statSync(log).mode & 0o777, readFileSync(log, 'utf8').includes('model-key-0123456789')]).toEqual([
    0o600,
    false,
  ]);
});

test('a change to a workflow stays on this machine until a person approves it', async () => {
  const { world, repo, code, again } = await night({
    steps: { a: 'mkdir -p .github/workflows; echo "on: push" > .github/workflows/new.yml' },
  });
  const [gate] = await openGates(repo);
  expect(gate.question).toContain('+on: push');
  expect(branches(code)).toEqual([INTO, 'loopx/state', 'main']);

  await repo.ok(`gate answer ${gate.id} approve --as-person`);
  await again();
  expect([filesOn(code).includes('.github/workflows/new.yml'), calls(world)]).toEqual([true, ['a']]);
});

test('Ctrl-C pushes unfinished work, and another clone goes on from it', async () => {
  const { world, repo, code } = fresh({ config: {} });
  const command = scripted(world, { a: ['echo half > a.txt; touch "$HOME/begun"; sleep 600', 'echo whole >> a.txt'] });
  const child = started(repo, ['run', '--json', '--plan', planFile(repo, ['a']), '--', ...command]);
  await until(
    () =>
      calls(world).length &&
      homeFile(world, 'packet-a-1') &&
      statSync(`${world.root}/begun`, { throwIfNoEntry: false }),
  );
  expect((await repo.run('run --', command)).error.code).toBe('runner_active');
  child.kill('SIGINT');
  const { exit, out } = await child.done;
  expect([exit, JSON.parse(out).stopped]).toEqual([130, 'interrupted']);

  await run(world.clone(), { command });
  expect(code.git('show', `${INTO}:a.txt`)).toBe('half\nwhole');
});

test('with every runner gone, ready work becomes a wait on a person', async () => {
  const { world, repo, stopped } = await night({
    steps: { a: 'sleep 600' },
    input: { max_time: '2s', until_idle: false },
  });
  expect(stopped).toBe('max_time');
  world.advance({ hours: 72 });
  expect((await repo.text('status --for maintainer')).out).toMatch(/no runner.*loopx run/is);
});
