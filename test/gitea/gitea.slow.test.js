// The adapter and the sync against a real Gitea. test/real/gitea.test.js has the rarer cases.
import { afterAll, beforeAll, beforeEach, describe, expect, it } from 'vitest';
import { contract } from '../forge/contract.js';
import { contractSite } from './contract.js';
import { busy, ONCE_EACH, scene } from './scene.js';
import { GITEA, startGitea, WITHOUT_GITEA } from './server.js';
import { story } from './story.js';

let gitea;
beforeAll(async () => {
  gitea = GITEA && (await startGitea());
});
beforeEach(({ skip }) => skip(!GITEA, WITHOUT_GITEA));
afterAll(() => gitea?.stop());

describe('the contract', () => {
  let site;
  beforeAll(async () => {
    site = gitea && (await contractSite(gitea));
  });
  contract(() => site);
});

it('an issue becomes a Goal, is asked about, repaired, steered and merged', { timeout: 600_000 }, () => story(gitea));

it('two syncs at once post each thing once, and an idle one writes nothing', async () => {
  const made = await scene(gitea, { apiOnly: true });
  const thread = await made.labelledIssue('First', 'Do it');
  await made.sync();
  const { counts } = await busy(made, { thread, round: 1 });
  const requests = await gitea.during(() => Promise.all([made.sync(), made.clone().ok('gitea sync')]));
  expect(requests.filter(({ method }) => method === 'DELETE')).toEqual([]);
  expect(await counts()).toEqual(ONCE_EACH);
  await made.sync();
  const idle = await gitea.during(made.sync);
  expect(idle.map(({ method }) => method)).toEqual(['GET', 'GET', 'GET', 'GET']);
});

it('each fault of the token or the server gets one message, and nothing counts as delivered', async () => {
  const { repo, world, as, name, clone } = await scene(gitea, { flags: '', apiOnly: true });
  const fault = async (env, command = 'gitea setup') => (await repo.with(env).run(command)).error?.message;
  expect(await fault({ GITEA_TOKEN: '' })).toMatch(/no Gitea token.*user\/settings\/applications/);
  expect(await fault({ GITEA_TOKEN: 'f'.repeat(40) })).toContain('rejects the token');
  const weak = await gitea.token('bot', ['write:repository', 'read:user']);
  expect(await fault({ GITEA_TOKEN: weak })).toContain('lacks the scope read:issue');
  expect(await fault({ GITEA_TOKEN: gitea.tokens['a.writer'] })).toContain('a.writer is no administrator');
  const withoutPath = `gitea setup --url ${new URL(gitea.url).origin}`;
  expect(await fault({}, withoutPath)).toMatch(/No Gitea or Forgejo answers.*a path such as/);

  const ssh = `ssh://git@127.0.0.1:2222/maintainer/${name}.git`;
  world.home.git('config --global --add', [`url.${world.remote.dir}.insteadOf`, ssh]);
  const unbound = clone().with({ GITEA_URL: '' });
  repo.git('remote set-url origin', [ssh]);
  expect(await fault({})).toContain('Give it with --url');
  await repo.ok(`gitea setup --notify maintainer --url ${gitea.url}/`);

  const refusals = await gitea.during(async () => {
    expect((await unbound.run('gitea sync')).error.message).toContain('no token was sent');
    expect(await fault({ GITEA_URL: 'http://127.0.0.1:1' }, 'gitea sync')).toContain('The token was not sent');
  });
  expect(refusals).toEqual([]);

  const plan = { goal: { id: 'ship', objective: 'Ship' }, gates: [{ id: 'g', question: 'May we?', scope: 'release' }] };
  await repo.ok('goal apply', repo.plan(plan));
  const delivery = async () => (await repo.ok('gate show g')).gate.delivery;
  gitea.before = () => 502;
  const down = await fault({}, 'gitea sync');
  gitea.before = undefined;
  expect(down).toBe(`${gitea.url} takes no requests just now: it answers 502.`);
  const reader = await gitea.token('bot', ['write:repository', 'read:issue', 'read:user']);
  expect(await fault({ GITEA_TOKEN: reader }, 'gitea sync')).toContain('lacks the scope write:issue');
  await as('maintainer', 'PATCH', '', { has_issues: false });
  expect(await fault({}, 'gitea sync')).toMatch(/1 failure:\n.*The issue tracker of \S+ is off/);
  expect(await delivery()).toMatchObject({ status: 'undelivered', error: expect.stringContaining('tracker') });
  const { checks } = await repo.run('doctor');
  expect(checks.filter(({ name }) => name.startsWith('gitea')).map(({ status }) => status)).toEqual([
    'ok',
    'warn',
    'ok',
  ]);

  await as('maintainer', 'PATCH', '', { has_issues: true });
  await repo.with({ GITEA_TOKEN: gitea.tokens.maintainer }).ok('gitea sync');
  expect(await delivery()).toMatchObject({ status: 'undelivered', error: expect.stringContaining('own comment') });
  await repo.ok('gitea sync');
  expect((await delivery()).status).toBe('delivered');
  expect(world.remote.git('log -p loopx/state')).not.toContain(gitea.tokens.bot);
});
