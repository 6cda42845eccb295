import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { EXAMPLE } from '../support/world.js';
import { scene } from './scene.js';

const plan = EXAMPLE.replace('id: ship', 'id: ship-compatible-json-output\n  done_when: pushed');

/** The page leaves out the hidden marker and the targets of links, and a commit's id differs from run to run. */
const asShown = ({ body }) =>
  body
    .replace(/^<!--.*\n/, '')
    .replace(/\]\(https:\S+?\)/g, '](…)')
    .replace(/(?<=at `?)[0-9a-f]{7}\b/g, '4f2a9c1');

it('docs/github.md shows the comments that the worked example really gets', async () => {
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
  const shown = [keyed('ask ')[0], keyed('status')[0]].map(asShown);
  github.comment(pr, 'maintainer', '/loopx answer cod');
  github.comment(pr, 'maintainer', '/loopx answer code because our other APIs call it that');
  await sync();
  shown.push(...keyed('reply').map(asShown));
  const page = readFileSync(new URL('../../docs/github.md', import.meta.url), 'utf8');
  expect(shown).toHaveLength(4);
  for (const comment of shown) expect(page).toContain(comment);
});
