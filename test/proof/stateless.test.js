import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Launcher } from '../../src/exec/launcher.ts';
import { Git } from '../../src/git/git.ts';
import { openRepo } from '../../src/git/repo.ts';
import { runChecks } from '../../src/proof/checks.ts';
import { gatherProof } from '../../src/proof/gather.ts';
import { logsIn } from '../../src/workspace/checkout.ts';
import { world } from '../support/world.js';

test('a change is judged in a repository that has no state', async () => {
  const place = world();
  const repo = place.repo();
  repo.commit({ greet: 'hello\n', 'test/greet.sh': 'grep -q hello greet\n' });
  repo.commit({ greet: 'bye\n', 'test/greet.sh': 'grep -q bye greet\n' });
  const checkout = {
    repo: await openRepo(new Git(repo.dir, repo.env, { silenceMs: 0 })),
    config: { checks: { test: { run: 'sh test/greet.sh', files: ['test'] } } },
    launcher: new Launcher({ env: repo.env }),
    newLog: logsIn(join(place.root, 'logs')),
  };
  expect(await runChecks(checkout, ['test'])).toMatchObject([{ run: { result: 'passed' } }]);
  const change = { tree: repo.git('rev-parse HEAD^{tree}'), base: repo.git('rev-parse HEAD^') };
  expect(await gatherProof(checkout, { ...change, checks: ['test'], prove: true })).toMatchObject({
    failsWithout: 'test',
    weakened: [{ check: 'test', paths: ['test/greet.sh'] }],
  });
});
