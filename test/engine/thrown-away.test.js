import { expect, test } from 'vitest';
import { thrownAwayFailure } from '../../src/engine/job/thrown-away.ts';
import { small } from '../store/support.js';

test('what an earlier commit of the same work has removed is not taken for a change of the other side', async () => {
  const { repo } = await small({ remote: false });
  const commit = (files) => {
    repo.commit(files);
    return repo.git('rev-parse HEAD');
  };
  const fork = commit({ own: 'old\n', shared: '0\n' });
  const tip = commit({ shared: '0 theirs\n' });
  repo.git(`switch -q --detach ${fork}`);
  commit({ own: 'new\n' });
  const earlier = commit({ shared: '0 ours\n' });
  const job = { served: { git: (await repo.session()).repo.git } };
  const lostIn = async (resolution) =>
    (await thrownAwayFailure(job, {}, { parents: [tip], earlier, conflicts: ['shared'] }, resolution))?.details;

  expect(await lostIn(commit({ shared: '0 theirs ours\n' }))).toBeUndefined();
  expect(await lostIn(earlier)).toBe('Lost in shared: 0 theirs');
});
