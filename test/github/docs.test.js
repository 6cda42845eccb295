import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { EXAMPLE } from '../support/world.js';
import { scene } from './scene.js';

const plan = EXAMPLE.replace('id: ship', 'id: ship-compatible-json-output\n  done_when: pushed');

it('docs/github.md shows the question that the worked example really gets', async () => {
  const { repo, github, sync, keyed } = await scene({ plan });
  const agent = await repo.lane('builder');
  await agent.ok('todo note a "Keys are sorted so that output can be diffed"');
  agent.git('switch -q -c json');
  for (const [file, summary] of [
    ['format.js', 'Added --format json'],
    ['schema.test.js', 'Covered every field'],
  ]) {
    await agent.ok('turn start');
    agent.push({ [file]: '' });
    await agent.ok('turn finish --done --summary', [summary]);
  }
  const pr = github.openPull({ branch: 'json' });
  await repo.ok(`gate edit g --pr ${pr}`);
  github.check(pr, 'test (windows)', 'failure', [{ path: 'format.js', line: 7, text: 'expected LF, got CRLF' }]);
  await sync();
  const page = readFileSync(new URL('../../docs/github.md', import.meta.url), 'utf8');
  expect(page).toContain(keyed('ask ')[0].body.replace(/^<!--.*\n/, ''));
  expect(keyed('status')[0].body).toMatch(/Keys are sorted[\s\S]*CI failed[\s\S]*fresh: check test passed/);
});
