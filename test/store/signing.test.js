import { execFileSync, spawnSync } from 'node:child_process';
import { mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { addTodo } from '../../src/index.ts';
import { CHECK, fresh, INTO, landed, planFile, run as runGoal, scripted } from '../run/support.js';
import { soakTest } from '../support/soak.js';
import { failure, hook, small, tip } from './support.js';

const run = ({ env }, program, ...args) => execFileSync(program, args, { env, stdio: 'pipe' });
const isInstalled = (program) => !spawnSync(program, ['--version'], { env: { PATH: process.env.PATH } }).error;

/** Each makes a key for the maintainer in the world's home folder, and returns the settings that go with it. */
const KEYS = {
  'ssh-keygen': (world) => {
    const key = join(world.root, 'key');
    run(world, 'ssh-keygen', '-q', '-t', 'ed25519', '-N', '', '-f', key);
    world.home.write({ signers: `maintainer@example.com ${readFileSync(`${key}.pub`, 'utf8')}` });
    return { 'gpg.format': 'ssh', 'user.signingKey': key, 'gpg.ssh.allowedSignersFile': join(world.root, 'signers') };
  },
  gpg: (world) => {
    mkdirSync(join(world.root, '.gnupg'), { mode: 0o700 });
    onTestFinished(() => run(world, 'gpgconf', '--kill', 'gpg-agent'));
    run(
      world,
      'gpg',
      '--batch',
      '--passphrase',
      '',
      '--quick-gen-key',
      'maintainer <maintainer@example.com>',
      'ed25519',
    );
    return {};
  },
};

const DEMAND_SIGNATURES =
  'for c in $(git rev-list $3 --not --all); do git verify-commit $c || { echo Unsigned; exit 1; }; done';

test.for(Object.keys(KEYS))(
  'a remote that demands signatures takes commits signed with %s',
  async (program, { skip }) => {
    skip(!isInstalled(program), `${program} is not installed`);
    const { world, repo } = await small({ remote: true });
    for (const setting of Object.entries(KEYS[program](world))) repo.git('config --global', setting);
    hook(world.remote, 'update', DEMAND_SIGNATURES);
    expect(await repo.run('todo add Unsigned')).toMatchObject(failure(4, 'push_refused', /Unsigned/));

    repo.git('config commit.gpgSign yes');
    const [before, session] = [tip(world.remote), await repo.session()];
    const written = await Promise.all(['Café', 'Third'].map((title) => addTodo(session, { title })));
    expect(
      repo.git(`log --no-show-signature --reverse --format=%G?,%H ${before}..${tip(world.remote)}`).split('\n'),
    ).toEqual(written.map(({ revision }) => `G,${revision}`));
    await repo.ok('proposal open --name more', repo.plan('goal: { id: ship }\ntodos: [{ title: More }]'));
    await repo.ok('proposal accept more --as-person');
    expect((await repo.ok('doctor')).checks).toContainEqual(expect.objectContaining({ name: 'signing', status: 'ok' }));
  },
);

soakTest("a run's code commits are signed, and doctor finds no fault with its check", async ({ skip }) => {
  skip(!isInstalled('ssh-keygen'), 'ssh-keygen is not installed');
  const { world, repo, code } = fresh();
  const settings = { ...KEYS['ssh-keygen'](world), 'commit.gpgSign': 'true' };
  for (const setting of Object.entries(settings)) repo.git('config --global', setting);
  hook(code, 'update', `case $3 in *[!0]*) ${DEMAND_SIGNATURES};; esac`);
  await runGoal(repo, { plan: planFile(repo, ['a']), test: CHECK, command: scripted(world) });
  expect(landed(code)).toEqual(['a']);
  expect(new Set(code.git(`log --no-show-signature --format=%G? main..${INTO}`).split('\n'))).toEqual(new Set('G'));
  // The check came from --test, so the work tree has no config that defines it.
  expect((await repo.ok('doctor')).checks.filter(({ status }) => status !== 'ok')).toEqual([]);
});

test('a key that is out of reach gives a warning, and is named when the remote insists', async () => {
  const { world, repo } = await small({ remote: true });
  repo.git('config commit.gpgSign true');
  repo.git('config gpg.program no-such-program');
  const warning = expect.stringMatching(/not be signed.*no-such-program/);
  expect((await repo.ok('todo add Second')).warnings).toEqual([warning]);
  expect((await repo.ok('doctor')).checks).toContainEqual(
    expect.objectContaining({ status: 'warn', message: warning }),
  );
  hook(world.remote, 'update', DEMAND_SIGNATURES);
  expect((await repo.run('todo add Third')).error).toMatchObject({ code: 'push_refused', message: warning });
});
