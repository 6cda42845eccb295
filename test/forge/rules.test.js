import { expect, it } from 'vitest';
import { protectedChanges } from '../../src/core/landing/guards.ts';
import { inert } from '../../src/core/landing/messages.ts';
import { toJob } from '../../src/forge/gitea/api/convert.ts';
import { ciWorkflowsAmong, pushOnlyCi } from '../../src/forge/github/setup/read-workflows.ts';
import { text } from '../../src/render/markdown.ts';
import { world as newWorld } from '../support/world.js';

it("a change to any forge's CI files needs a person's approval", () => {
  const guarded = [
    ...['.github/workflows/ci.yml', '.github/loopx/runner.cjs', '.github', '.loopx/config.yaml'],
    ...['.gitlab-ci.yml', '.GitLab-CI.yml', '.gitlab/ci/test.yml', '.gitea/workflows/ci.yml', '.gitea'],
    ...['.forgejo/workflows', '.forgejo/workflows/ci.yaml', '.woodpecker.yml', '.woodpecker/test.yml'],
  ];
  const free = ['.github/CODEOWNERS', '.gitea/ISSUE_TEMPLATE/bug.md', 'docs/.gitlab-ci.yml', '.git', '.loopxrc'];
  const changes = [...guarded, ...free].map((path) => ({ path }));
  expect(protectedChanges(changes).map(({ path }) => path)).toEqual(guarded);
});

it("people's words refer to no pull request, and close or reopen nothing, on any forge", () => {
  expect(text('See !2. Implements https://gitlab.example/g/p/-/issues/1')).toBe(
    'See !&#8203;2. Implements&#8203; https://gitlab.example/g/p/-/issues/1',
  );
  expect(inert('Reopens #1, closes !2')).toBe('Reopens (#1), closes (!2)');
});

it.each([
  [['push'], ['0']],
  [['[push, pull_request]'], []],
  [['{ push: { branches: [main] } }'], ['0']],
  [['{ push: { tags: [v*] } }'], []],
  [['pull_request', '{ push: { branches: [main] } }'], []],
  [
    ['pull_request', '{ push: { branches-ignore: [main] } }', "{ push: { branches: ['**'] } }"],
    ['1', '2'],
  ],
])('of workflows on %j, %j judge a branch only when it is pushed', (events, names) => {
  const paths = events.map((_, index) => `${index}.yml`);
  const workflows = ciWorkflowsAmong(paths, (path) => `name: '${path[0]}'\non: ${events[path[0]]}\n`);
  expect(pushOnlyCi(workflows).map(({ name }) => name)).toEqual(names);
});

it.each([
  ['failure', 'Failing after 3s', 'failure'],
  ['failure', 'Has been cancelled', 'cancelled'],
  ['success', 'Has been skipped', 'skipped'],
  ['warning', '', 'neutral'],
])('a status of %s on Gitea that says %j is %s', (status, description, result) => {
  const raw = { status, description, target_url: '/git/o/r/actions/runs/1', created_at: '2027-01-01T09:00:00+09:00' };
  expect(toJob(raw, 'https://example.org/git')).toMatchObject({
    ...{ result, url: 'https://example.org/git/o/r/actions/runs/1', at: '2027-01-01T00:00:00Z' },
  });
});

it('the state never becomes the first branch of the code, though it may be that of a repository of its own', async () => {
  const world = newWorld();
  world.home.git('init -q --bare remote.git');
  const repo = world.clone();
  repo.commit({ 'README.md': 'A project\n' });
  expect((await repo.run('init')).error).toMatchObject({
    code: 'remote_empty',
    next: ['git push -u origin HEAD', 'loopx init'],
  });
  expect(world.remote.git('for-each-ref')).toBe('');
  const own = world.repo('state.git', '--bare');
  expect(await repo.ok('init --remote', [own.dir])).toMatchObject({ result: 'created' });
});
