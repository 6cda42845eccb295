// The rarer cases on a real Gitea. test/gitea/ has the main story.
import { afterAll, beforeAll, expect, it } from 'vitest';
import { GiteaRepository } from '../../src/forge/gitea/api/repository.ts';
import { busy, ONCE_EACH, scene } from '../gitea/scene.js';
import { startGitea } from '../gitea/server.js';
import { EXAMPLE } from '../support/world.js';
import { program } from './installed.js';

let gitea;
beforeAll(async () => {
  program('gitea');
  gitea = await startGitea();
});
afterAll(() => gitea.stop());

const adapter = (owner, repo) => new GiteaRepository({ server: gitea.url, owner, repo }, gitea.tokens.bot);

it('a proposal gets a pull request and a status, and is accepted by comment', async () => {
  const { repo, as, say, sync, keyed } = await scene(gitea, { flags: '--notify maintainer' });
  await repo.ok('goal apply', repo.plan(EXAMPLE.slice(0, EXAMPLE.indexOf('gates:'))));
  const plan = repo.plan({ goal: { id: 'ship' }, todos: [{ id: 'e', title: 'Write docs' }] });
  expect((await repo.ok('proposal open --name docs', plan)).url).toMatch(/\/pulls\/1$/);
  await sync();
  const { head } = await as('maintainer', 'GET', 'pulls/1');
  const { statuses } = await as('maintainer', 'GET', `commits/${head.sha}/status`);
  expect(statuses).toMatchObject([{ context: 'loopx/verify', status: 'success' }]);
  expect(await keyed('proposal', 1)).toHaveLength(1);
  expect(await say('stranger', 1, '/loopx accept')).toContain('needs write access');
  expect(await say('a.writer', 1, '/loopx accept')).toContain('Accepted');
  expect([(await repo.states()).e, (await as('maintainer', 'GET', 'pulls/1')).state]).toEqual(['ready', 'closed']);
  await repo.ok('verify');
});

it("a conflict is told from a check that is under way, and a stranger's push to refs/for is a fork's", async () => {
  const { repo, name } = await scene(gitea, { flags: '' });
  const repository = adapter('maintainer', name);
  repo.git('switch -q -c work');
  repo.push({ 'a.txt': 'one' });
  await repository.createPull({ title: 'Work', body: '', head: 'work', base: 'main' });
  repo.git('push -q', [gitea.remote(name, 'stranger'), 'HEAD:refs/for/main/work']);
  expect((await repository.pulls()).map(({ number, fork }) => [number, fork]).sort()).toEqual([
    [1, false],
    [2, true],
  ]);
  repo.git('switch -q main');
  repo.push({ 'b.txt': 'other' });
  expect((await repository.pull(1, { mergeability: true })).conflict).toBe(false);
  repo.push({ 'a.txt': 'two' });
  await expect
    .poll(async () => (await repository.pull(1, { mergeability: true })).conflict, { timeout: 60_000 })
    .toBe(true);
});

it('an organization is nobody to mention, and a write follows a rename', async () => {
  await gitea.api('maintainer', 'POST', '/orgs', { username: 'team' });
  await gitea.api('maintainer', 'POST', '/orgs/team/repos', { name: 'old' });
  await gitea.api('maintainer', 'PUT', '/repos/team/old/collaborators/bot', { permission: 'admin' });
  const repository = adapter('team', 'old');
  expect([await repository.access('team'), await repository.access('maintainer')]).toEqual([undefined, 'admin']);
  await gitea.api('maintainer', 'PATCH', '/repos/team/old', { name: 'new' });
  expect(await repository.createIssue('A title', 'Text')).toMatchObject({ number: 1, body: 'Text' });
  expect(repository.name).toBe('team/new');
});

it('a sync that gets SIGKILL at any one of its requests is finished by the next', { timeout: 1_800_000 }, async () => {
  const made = await scene(gitea, { apiOnly: true });
  const thread = await made.labelledIssue('First', 'Do it');
  await made.sync();
  let fatal = 0;
  for (let isKilled = true; isKilled; ) {
    const { counts, issue } = await busy(made, { thread, round: ++fatal });
    const child = made.repo.spawn('gitea sync');
    let seen = 0;
    // The request still takes effect: only its sender is gone.
    gitea.before = () => void (++seen === fatal && child.kill('SIGKILL'));
    isKilled = (await child.done).exit === null;
    gitea.before = undefined;
    await made.sync();
    expect(await counts(), `request ${fatal}`).toEqual(ONCE_EACH);
    // Each round then has the same to read as the last, and so the kills reach the end of the sync.
    await made.repo.ok(`gate answer q${fatal} approve --goal-id issue-${thread} --as-person`);
    await made.as('maintainer', 'PATCH', `issues/${issue}`, { state: 'closed' });
    await made.sync();
  }
  expect(fatal).toBeGreaterThan(25);
});
