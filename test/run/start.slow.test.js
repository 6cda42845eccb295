import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { hook } from '../runner/support.js';
import { IS_SOAK, soakTest } from '../support/soak.js';
import { world } from '../support/world.js';
import {
  branches,
  CHECK,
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
} from './support.js';

const PLAN = `result 'todos:' '- { id: a, title: Add a }' '- { id: b, title: Add b, depends_on: [a] }'`;

test('a sentence becomes one branch, whose merge closes the Goal, and nothing of the user is touched', async () => {
  const { world, repo } = fresh({ remote: false });
  repo.write({ 'README.md': 'Stashed\n' }).git('stash -q');
  repo.write({ 'README.md': 'Mine\n', 'my.env': 'private\n' });
  const own = () => [
    repo.git('status --porcelain --branch'),
    repo.git('stash list'),
    repo.git('rev-parse HEAD'),
    repo.git('worktree list'),
  ];
  const before = own();
  const command = scripted(world, { replan: PLAN, b: 'cp a.txt b.txt; usage \'{"cost_usd":0.25}\'' });
  const typed = ['run "Add two files" --until-idle --test', [CHECK], '--', command];

  const first = await repo.run(...typed);

  const into = 'loopx/goal/add-two-files';
  expect(first).toMatchObject({ exit: 10, ok: true, stopped: 'idle', turns: 4, cost_usd: 0.25 });
  expect(first.goals).toMatchObject([{ goal_id: 'add-two-files', status: 'active', into }]);
  expect(first.goals[0].next_actor.command ?? first.goals[0].waiting_on[0].action).toContain(`Merge ${into} into main`);
  expect(repo.git('log --format=%s', into).split('\n')).toEqual(['Add b', 'Add a', 'Configure loopx', 'Start']);
  expect(repo.git('log -1 --format=%b', `${into}~1`)).toMatch(
    /^Wrote a.txt\n\nLoopx-Goal: add-two-files\nLoopx-Todo: a\nLoopx-Turn: turn-/,
  );
  expect(filesOn(repo, into)).toEqual(['.loopx/config.yaml', 'README.md', 'a.txt', 'b.txt']);
  expect(branches(repo)).toEqual([into, 'loopx/state', 'main']);
  expect(own()).toEqual(before);

  expect(await repo.run(...typed)).toMatchObject({ exit: 10, turns: 0, goals: [{ goal_id: 'add-two-files' }] });
  repo.git('merge -q --squash', into);
  repo.git('commit -qm Squashed');
  expect(await repo.run('run')).toMatchObject({
    exit: 0,
    stopped: 'closed',
    goals: [{ status: 'closed', outcome: 'achieved' }],
  });
});

describe('bad input is refused before an agent starts, and leaves nothing behind', () => {
  test.each([
    ['no agent', 'Ship --test true', 'no_agent_command', /No agent is named/],
    ['no check', 'Ship -- AGENT', 'no_checks', /usual one is "npm test"/],
    ['an unknown preset', 'Ship --test true --with clod', 'unknown_preset', /claude/],
    ['a command that is missing', 'Ship --test true -- no-such-agent', 'agent_not_started', /no-such-agent/],
    ['no jobs', 'Ship --test true -j 0 -- AGENT', 'invalid_input', /-j must be from 1/],
    ['a failing setup', 'Ship --test true --setup "exit 7" -- AGENT', 'setup_failed', /exited with 7/],
    ['an unknown start', 'Ship --test true --from nowhere -- AGENT', 'unknown_revision', /nowhere/],
    ['the state branch as into', 'Ship --test true --into loopx/state -- AGENT', 'invalid_input', /loopx uses itself/],
    ['an objective without quotes', 'Ship it now --test true -- AGENT', 'usage', /in quotes/],
    ['no Goal', '--test true -- AGENT', 'no_goal', /Say what you want/],
  ])('%s', async (_, line, code, message) => {
    const { world, repo, code: remote } = fresh({ files: { 'package.json': '{}' } });
    const agent = line.endsWith('AGENT') ? scripted(world) : [];
    const { error } = await repo.run(`run ${line.replace('AGENT', '')}`, agent);
    expect(error).toMatchObject({ code, message: expect.stringMatching(message) });
    expect([calls(world), branches(remote), branches(repo)]).toEqual([[], ['main'], ['main']]);
  });

  test('a repository with no commit', async () => {
    const made = world();
    const repo = made.repo();
    expect((await repo.run('run Ship --test true --', scripted(made))).error.code).toBe('no_commits');
    expect(repo.git('for-each-ref')).toBe('');
  });

  test.each([['has no config', undefined], ...(IS_SOAK ? [['has the config already', {}]] : [])])(
    'a protected into that %s',
    async (_, config) => {
      const { world, repo, code } = fresh({ config });
      hook(code.dir, 'update', '[ "$1" != refs/heads/main ] || { echo "protected branch hook declined"; exit 1; }');
      const command = scripted(world);
      const { error, goals } = await repo.run(
        'run --until-idle --into main --plan',
        [planFile(repo, ['a'])],
        '--test',
        [CHECK],
        '--',
        command,
      );
      // Without a commit to push, the refusal can be known only at the first landing.
      const said = config ? goals[0].waiting_on[0].what : error.message;
      expect(said).toMatch(/Work cannot land on main.*protected branch/s);
      expect(calls(world)).toEqual(config ? ['a'] : []);
      expect(landed(code, 'main')).toEqual([]);
    },
  );

  test('a config that would reach the default branch while the checks fail', async () => {
    const { world, repo, code } = fresh();
    const before = code.git('rev-parse main');
    const { error } = await repo.run('run Ship --until-idle --into main --test false --', scripted(world));
    expect(error).toMatchObject({ code: 'validation_failed', next: [expect.not.stringContaining('--into')] });
    expect([code.git('rev-parse main'), branches(code), calls(world)]).toEqual([before, ['main'], []]);
  });

  test('a branch that is checked out is never moved', async () => {
    const { world, repo } = fresh({ remote: false, config: {} });
    expect((await repo.run('run Ship --into main --', scripted(world))).error.code).toBe('branch_in_use');
  });
});

test('checks that fail on the starting commit are a question', async () => {
  const { world, repo, code, again } = await night({ files: { broken: '' }, steps: { a: 'rm broken' } });
  const [gate] = await openGates(repo);
  expect(gate.question).toContain('The checks fail before any work is done');
  expect(calls(world)).toEqual([]);

  await repo.ok(`gate answer ${gate.id} approve --as-person`);
  expect((await again({ from: 'HEAD' })).said).toContain('--from changes nothing');
  expect(landed(code)).toEqual(['a']);
  await expect(again({ setup: 'exit 3' })).rejects.toThrow('the setup command (exit 3) exited with 3. The config');
});

test('on a terminal, the usual check is offered', async () => {
  const { world, repo, code } = fresh({ files: { Makefile: 'test:\n\ttrue\n' } });
  const asked = [];
  const ask = async (question) => asked.push(question) && 'yes';
  await run(repo, { plan: planFile(repo, ['a']), command: scripted(world) }, { ask });
  expect(asked).toEqual(['Should "make test" judge the work?']);
  expect(code.git('show', `${INTO}:.loopx/config.yaml`)).toContain('run: make test');
});

test('setup runs once for a work tree and again for a new lock file, and what it makes is not committed', async () => {
  const made = fresh({
    files: { '.gitignore': '.env\n' },
    config: {
      setup: 'basename "$PWD" >> "$HOME/setups"; mkdir -p node_modules; touch node_modules/x',
      copy: ['.env', 'local.db'],
    },
  });
  made.repo.write({ '.env': 'PORT=1\n' });
  const command = scripted(made.world, {
    a: 'test -e node_modules/x && cp .env a.txt',
    b: 'echo 1 > deps.lock',
    c: 'echo other > .gitignore; touch c.txt',
  });
  const { said } = await run(made.repo, { plan: planFile(made.repo, ['a', 'b', 'c']), command });

  expect(said).toContain('This clone lacks local.db, which "copy" names');

  expect(filesOn(made.code)).toEqual(['.gitignore', '.loopx/config.yaml', 'README.md', 'a.txt', 'c.txt', 'deps.lock']);
  const setups = homeFile(made.world, 'setups').split('\n');
  const count = (name) => setups.filter((tree) => tree === name).length;
  expect([count('job-1'), count('new-clone')]).toEqual([2, 1]);
  expect(existsSync(join(made.repo.dir, 'node_modules'))).toBe(false);
});

soakTest(
  'work starts --from HEAD with its submodules, an exclusive check runs alone, and a filter that setup names is not run',
  async () => {
    const check = 'test -e lib/code && mkdir "$HOME/busy" && sleep 0.3 && rmdir "$HOME/busy"';
    const filter = 'echo "[$MODEL_API_KEY]" >> "$HOME/filtered"; cat';
    const { world, repo, code } = fresh({
      files: { '.gitattributes': 'README.md filter=mine\n' },
      config: {
        checks: { test: { run: check, exclusive: true } },
        setup: `git config filter.mine.smudge >/dev/null || git config filter.mine.smudge '${filter}'; rm README.md`,
      },
    });
    world.repo('lib').commit({ code: '' });
    world.home.git('config --global protocol.file.allow always');
    repo.git('submodule --quiet add ../lib lib');
    repo.git('commit -qm Library');
    const together = (id) => `touch ${id}.txt; await '[ $(wc -l < "$HOME/calls") -ge 2 ]'`;
    const command = scripted(world, { a: together('a'), b: together('b') });

    const input = { plan: planFile(repo, ['a', 'b']), command, jobs: 2, from: 'HEAD' };
    await run(repo.with({ MODEL_API_KEY: 'model-key-0123456789' }), input);

    expect([landed(code).toSorted(), calls(world).toSorted()]).toEqual([
      ['a', 'b'],
      ['a', 'b'],
    ]);
    expect(homeFile(world, 'filtered')).toBe('');
  },
);

test('a Markdown checklist is a plan', async () => {
  const { world, repo, code } = fresh({ config: {} });
  world.home.write({ 'tasks.md': '# Tidy up\r\n\r\n- [x] Done before\r\n- [ ] Sweep\r\n' });
  const { goals } = await repo.run('run --until-idle --plan ../tasks.md --', scripted(world));
  expect(code.git('log -1 --format=%s', goals[0].into)).toBe('Sweep');
});
