// The remote is a real repository whose hook records push options, and answers as GitLab does.
import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { openMergeRequest } from '../../src/forge/gitlab/merge-request.ts';
import { descriptionOption, titleOption } from '../../src/forge/gitlab/push-options.ts';
import { Git } from '../../src/git/git.ts';
import { openRepo } from '../../src/git/repo.ts';
import { fresh, homeFile, INTO, planFile, run, scripted } from '../run/support.js';

const URL = 'https://gitlab.example/group/sub/project';
const SOURCE = 'loopx/review/goal/ship';

const OWN_PROJECT = 'merge_request.target_project=group/sub/project';

const HOOK = `#!/bin/sh
[ "\${GIT_PUSH_OPTION_COUNT:-0}" = 0 ] && exit
cut -d' ' -f3 >> ../pushed-refs
for n in $(seq 0 $((GIT_PUSH_OPTION_COUNT - 1))); do printenv GIT_PUSH_OPTION_$n >> ../options; done
echo "View merge request for ${SOURCE}:"
echo "  ${URL}/-/merge_requests/7"
`;

/** The lines of a description as GitLab reads them. */
const linesOf = (option) => option.split(/\\n|[\r\n]/);

it.each([
  '/merge',
  'a\n/merge',
  'a\r/merge',
  'a\r\n  /close',
  'a\\n/merge',
  'a\\\\n/merge',
  '```\n/merge',
  '\0/merge',
  '\\\0n/merge',
])('no line of %j is a quick action', (text) => {
  const option = descriptionOption(text);
  expect(option).not.toMatch(/[\0\r\n]/);
  expect(linesOf(option).filter((line) => /^\s*\//.test(line))).toEqual([]);
  expect(option).toMatch(/\/(merge|close)/);
});

it('a description closes no issue, not even from a code block', () => {
  expect(linesOf(descriptionOption('`fixes #3`\n```\nCloses g/p#4\n```'))).toEqual([
    '`fixes (#3)`',
    '```',
    'Closes (g/p#4)',
    '```',
  ]);
});

it('a long description is cut between lines, and a title neither closes an issue nor makes a draft', () => {
  const option = descriptionOption('ü line\n'.repeat(9000));
  expect(Buffer.byteLength(option)).toBeLessThan(30_100);
  expect(linesOf(option).slice(-3)).toEqual(['ü line', '', expect.stringContaining('too long')]);
  expect(titleOption('Draft: fixes #3\nfor @all')).toBe('\u200bDraft: fixes (#3) for @\u200ball');
});

it('the hand-over opens one merge request, which says when the call is withdrawn, and only ever holds judged work', async () => {
  const { world, repo } = fresh({ config: {} });
  world.remote.git('config receive.advertisePushOptions true');
  world.remote.write({ 'hooks/post-receive': HOOK });
  chmodSync(join(world.remote.dir, 'hooks/post-receive'), 0o755);
  world.home.git('config --global', [`url.${world.remote.dir}.insteadOf`, `${URL}.git`]);
  repo.git('remote set-url origin', [`${URL}.git`]);
  await repo.ok('init');
  const command = scripted(world);
  const options = () => homeFile(world, 'options').trim().split('\n');
  const tips = () => [INTO, SOURCE].map((branch) => world.remote.git(`rev-parse ${branch}`));

  const objective = 'Ship it\n/merge\nand C:\\new\\n/close';
  const first = await run(repo, { plan: planFile(repo, ['a'], { objective }), command });
  expect(first.said).toContain(`The merge request is ${URL}/-/merge_requests/7`);
  expect(options()).toEqual([
    OWN_PROJECT,
    'merge_request.create',
    'merge_request.target=main',
    'merge_request.title=Ship it',
    expect.stringMatching(/^merge_request\.description=.*Do a/),
  ]);
  expect(linesOf(options()[4]).filter((line) => line.startsWith('/'))).toEqual([]);
  expect(new Set(tips()).size).toBe(1);

  await run(repo, { command });
  expect(options()).toHaveLength(5);

  await repo.ok('todo add "Do b" --id b');
  await run(repo, { command });
  expect(options().slice(5, 7)).toEqual([OWN_PROJECT, expect.stringMatching(/description=\*\*Do not merge yet/)]);
  expect(options()[6]).not.toContain('Next:');
  expect(options().slice(7)).toEqual([
    OWN_PROJECT,
    expect.stringMatching(/description=\*\*The work is finished.*Do b/),
  ]);
  expect(new Set(tips()).size).toBe(1);
  expect(homeFile(world, 'pushed-refs')).toBe(`refs/heads/${SOURCE}\n`.repeat(3));

  const [judged] = tips();
  const later = world.remote.git(`commit-tree -p ${judged} -m Unjudged ${judged}^{tree}`);
  world.remote.git(`update-ref refs/heads/${INTO} ${later}`);
  const session = { repo: await openRepo(new Git(repo.dir, repo.env, { silenceMs: 60_000 })) };
  const offer = (more) => openMergeRequest(session, { branch: INTO, base: 'main', title: 'Ship', body: '', ...more });
  for (const _ of [1, 2]) await offer({ isWithdrawn: true });
  expect([world.remote.git(`rev-parse ${SOURCE}^`), world.remote.git(`diff ${judged} ${SOURCE}`)]).toEqual([
    judged,
    '',
  ]);
  await offer({ commit: judged });
  expect(tips()).toEqual([later, judged]);
});
