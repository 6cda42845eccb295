import { expect, test } from 'vitest';
import { goalDiff } from '../../src/app/goal/diff.ts';
import { project } from '../support/world.js';

const GOAL_CREATED = '2040-01-08T09:00:05.700Z';

test.each([
  ['a commit from the second before the Goal is left out', '04', ['late']],
  ["a commit from the Goal's own second may be its work, and is shown", '05', ['early', 'late']],
  ['a commit from the second after it is shown', '06', ['early', 'late']],
])("in a Goal's diff, %s", async (_, second, files) => {
  const { repo } = await project();
  const commitAt = (time, name) =>
    repo.with({ GIT_COMMITTER_DATE: `2040-01-08T09:00:${time}Z` }).commit({ [name]: '' });
  commitAt(second, 'early');
  const commit = commitAt('30', 'late');
  const { git } = (await repo.session()).repo;

  const { stat } = await goalDiff(git, { since: GOAL_CREATED }, { commit, tree: repo.git('rev-parse HEAD^{tree}') });

  expect(stat.match(/\w+(?= +\|)/g)).toEqual(files);
});

test('where no commit is older than the Goal, its diff starts from the first one', async () => {
  const { repo } = await project();
  repo.commit({ early: '' });
  const code = { commit: repo.commit({ late: '' }), tree: repo.git('rev-parse HEAD^{tree}') };

  const { stat } = await goalDiff((await repo.session()).repo.git, { since: '2020-01-01T00:00:00.000Z' }, code);

  expect(stat.match(/\w+(?= +\|)/g)).toEqual(['early', 'late']);
});
