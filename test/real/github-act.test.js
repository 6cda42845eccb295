import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, it } from 'vitest';
import { scene } from '../github/scene.js';
import { act, tool } from './github-tools.js';

const PACKAGE = fileURLToPath(new URL('../..', import.meta.url));

/** Takes the place of actions/checkout, which act would download: a depth-1 clone of the ref that is asked for. */
const checkout = (remote) => `name: checkout
description: A shallow clone
inputs: { ref: { description: The branch }, persist-credentials: { description: Unused } }
runs:
  using: composite
  steps:
    - run: git clone -q --depth 1 --branch "$REF" "file://${remote}" .
      shell: bash
      env: { REF: "\${{ inputs.ref }}" }
`;

it.for([
  ['the bundled runner', ''],
  ['action.yml', '--uses example/git-loopx@v1'],
])('act runs the workflow with %s, from comment to commit', async ([, flags], context) => {
  const program = tool('act', context);
  const { world, repo, github, gate, keyed, repliesTo } = await scene({ notify: false });
  await repo.ok('github setup --notify maintainer', flags);
  repo.push({}, 'Add the workflow');
  const pinned = /uses: (actions\/checkout@\w+)/.exec(repo.git('show HEAD:.github/workflows/loopx.yml'))[1];
  const local = world.at('checkout').write({ 'action.yml': checkout(world.remote.dir) });
  const { GITHUB_TOKEN: token, ...env } = github.env();
  const fire = async (event, payload) => {
    const result = await act(program, {
      cwd: repo.dir,
      home: world.at('runner').write({ '.keep': '' }).dir,
      event,
      payload: { ...payload, repository: { default_branch: 'main', full_name: github.name } },
      token,
      env,
      // Anything that act still wanted to download, it would ask of the stand-in.
      flags: [
        `--github-instance=${new URL(github.url).host}`,
        `--local-repository=${pinned}=${local.dir}`,
        `--local-repository=example/git-loopx@v1=${action}`,
      ],
    });
    expect(result.code, result.output).toBe(0);
    expect(result.output).not.toContain(token);
  };
  const action = world.at('action').dir;
  for (const file of ['action.yml', 'dist/github-runner.cjs']) cpSync(join(PACKAGE, file), join(action, file));

  await fire('workflow_dispatch', {});
  expect(github.notified(keyed('ask ')[0])).toEqual(['maintainer']);
  const chat = { action: 'created', comment: { body: 'Nice work' } };
  expect(await github.during(() => fire('issue_comment', chat))).toEqual([]);

  const answer = github.comment(1, 'maintainer', '/LoopX answer code because it is short');
  await fire('issue_comment', { action: 'created', comment: { body: answer.body } });
  expect((await gate()).answer).toMatchObject({ choice: 'code', note: 'because it is short', via: 'github' });
  expect(repliesTo(answer)).toEqual([expect.stringContaining('Recorded')]);
});
