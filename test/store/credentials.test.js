import { expect, test } from 'vitest';
import { main } from '../../src/cli/main.ts';
import { failure, small } from './support.js';

const FIXTURE = `postgres://postgres:${'postgres'}@localhost/test`;
const TOKEN = `ghp_${'a1'.repeat(18)}`;
const APP_TOKEN = `ghs_15368_eyJ${'a-'.repeat(20)}.eyJ${'b_'.repeat(60)}.${'c'.repeat(86)}`;

test('only a person can let through text that looks like a credential, and agents can then work on it', async () => {
  const { repo } = await small();
  const agent = await repo.lane('one');
  expect(await repo.run('todo edit a --title', [FIXTURE])).toMatchObject(
    failure(3, 'credential_refused', /--as-person/),
  );
  for (const caller of [agent, repo.with({ LOOPX_HOST_SURFACE: 'claude-code' })])
    expect(await caller.run('todo edit a --as-person --title', [FIXTURE])).toMatchObject(
      failure(3, 'credential_refused'),
    );
  expect(await repo.ok('todo edit a --as-person --title', [FIXTURE])).toMatchObject({
    todo: { title: FIXTURE },
    warnings: [expect.stringContaining('a password in a URL')],
  });
  expect(repo.git('log --format=%B loopx/state')).not.toContain(FIXTURE);

  for (const token of [TOKEN, APP_TOKEN])
    expect(await agent.run('todo note a', [token])).toMatchObject(failure(3, 'credential_refused', /GitHub token/));
  expect(await agent.turn({ 'a.txt': 'A\n' })).toMatchObject({ outcome: 'done' });
  await agent.ok('todo note a Later');
  await repo.ok('verify');
});

test("in a runner's turn, an agent cannot write the value of a secret variable", async () => {
  const { repo } = await small();
  const env = { LOOPX_TURN_ID: 'turn-1', SHOP_SECRET: 'zebra-quartz-8172', DB_PASSWORD: 'postgres' };
  const agent = (await repo.lane('one')).with(env);
  for (const command of ['todo note a', 'goal note', 'todo add']) {
    const result = await agent.run(command, [`Use ${env.SHOP_SECRET}`]);
    expect(result).toMatchObject(failure(3, 'credential_refused', /value of a secret variable/));
    expect(JSON.stringify(result.error)).not.toContain(env.SHOP_SECRET);
  }
  await agent.ok('todo note a', ['Use postgres']);
  expect(repo.git('log -p loopx/state')).not.toContain(env.SHOP_SECRET);
});

test('confirming an answer does not confirm a secret in it', async () => {
  const { repo } = await small();
  await repo.ok('gate open Which? --id q --blocks a');
  const answer = ['gate', 'answer', 'q', 'approve', '--note', TOKEN];
  expect(await repo.run([...answer, '--as-person'])).toMatchObject(failure(3, 'credential_refused'));

  const onTerminal = async (...replies) => {
    const asked = [];
    const confirm = async (question) => asked.push(question) && replies.shift();
    return [await main(answer, { cwd: repo.dir, env: repo.env, out() {}, err() {}, confirm }), ...asked];
  };
  const questions = [expect.stringMatching(/^Only a person/), expect.stringContaining('a GitHub token')];
  expect(await onTerminal(true, false)).toEqual([3, ...questions]);
  expect(repo.git('log -p loopx/state')).not.toContain(TOKEN);
  expect(await onTerminal(true, true)).toEqual([0, ...questions]);
});

test("a person's note may hold no value of their variables or `copy` files, unless the code has it", async () => {
  const { repo: plain } = await small();
  plain.commit({ '.gitignore': '.env\n', '.env.example': 'DEMO_KEY=change-me-123\n' });
  plain.write({ '.loopx/config.yaml': 'copy: [.env]\n', '.env': 'SHOP_KEY=tiger-onyx-4410\nDEMO_KEY=change-me-123\n' });
  const repo = plain.with({ SHOP_SECRET: 'zebra-quartz-8172' });
  for (const value of ['tiger-onyx-4410', 'zebra-quartz-8172'])
    expect(await repo.run('todo note a', [`Use ${value}`])).toMatchObject(failure(3, 'credential_refused'));
  await repo.ok('todo note a', [`Use change-me-123, as in ${repo.dir}/.env.example`]);
  expect((await repo.ok('todo show a')).todo.notes.at(-1).text).toBe('Use change-me-123, as in .env.example');
});
