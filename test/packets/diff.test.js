import { expect, test } from 'vitest';
import { goalDiff } from '../../src/app/goal/diff.ts';
import { project, world } from '../support/world.js';

const GOAL_CREATED = '2040-01-08T09:00:05.700Z';

const commitAt = (repo, second, name) =>
  repo.with({ GIT_COMMITTER_DATE: `2040-01-08T09:00:${second}Z` }).commit({ [name]: '' });

const filesIn = ({ files }) => files.map(({ path }) => path);

/** The Goal's diff up to a clone's HEAD. */
async function diffIn(clone) {
  const code = { commit: clone.git('rev-parse HEAD'), tree: clone.git('rev-parse HEAD^{tree}') };
  return goalDiff((await clone.session()).repo, { since: GOAL_CREATED }, code);
}

test.each([
  ['a commit from the second before the Goal is left out', '04', ['late']],
  ["a commit from the Goal's own second may be its work, and is shown", '05', ['early', 'late']],
  ['a commit from the second after it is shown', '06', ['early', 'late']],
])("in a Goal's diff, %s", async (_, second, files) => {
  const { repo } = await project();
  commitAt(repo, second, 'early');
  commitAt(repo, '30', 'late');

  expect(filesIn(await diffIn(repo))).toEqual(files);
});

test.each([
  ['is work of the Goal if it is younger', '06', ['first', 'second']],
  ['is not, if a script made it in the same second as the Goal', '05', ['second']],
])("a repository's first commit %s", async (_, second, files) => {
  const repo = world().repo();
  commitAt(repo, second, 'first');
  commitAt(repo, '30', 'second');

  const diff = await diffIn(repo);

  expect(filesIn(diff)).toEqual(files);
  expect(repo.git(diff.command.replace('git diff', 'diff --name-only')).split('\n')).toEqual(files);
});

test('a shallow clone gives no diff unless it reaches back to before the Goal', async () => {
  const { world, repo } = await project({ remote: true });
  commitAt(repo, '20', 'early');
  commitAt(repo, '30', 'late');
  repo.git('push -q');

  expect(await diffIn(world.clone('--depth=2'))).toBeUndefined();
  expect(filesIn(await diffIn(world.clone('--depth=3')))).toEqual(['early', 'late']);
});
