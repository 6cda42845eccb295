import { expect, test } from 'vitest';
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
