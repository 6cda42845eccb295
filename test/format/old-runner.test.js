import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { FORMAT, formatReadBy } from '../../src/core/format.ts';
import { RUNNER_PATH, WORKFLOW_PATH } from '../../src/core/layout.ts';
import { workflow } from '../../src/forge/github/setup/workflow.ts';
import { small } from '../store/support.js';

const OLD = '// loopx-reads-format:2\n';
const TOO_OLD = expect.stringMatching(/runner\.cjs is too old/);
const workflowCheck = async (repo) => (await repo.run('doctor')).checks.find(({ name }) => name === 'workflow');

test('the runner that is built says which format it reads', () => {
  expect(formatReadBy(readFileSync('dist/github-runner.cjs', 'utf8'))).toBe(FORMAT);
});

test('status and doctor name a runner that is too old, until a newer one is pushed', async () => {
  const files = { [WORKFLOW_PATH]: workflow({ ciWorkflows: [] }), [RUNNER_PATH]: OLD };
  const { repo } = await small({ remote: true, files });
  expect((await repo.ok('status --offline')).warnings).toContainEqual(expect.stringMatching(/too old.*github setup/));
  repo.commit({ [RUNNER_PATH]: `// loopx-reads-format:${FORMAT}\n` });
  const next = expect.arrayContaining(['loopx github setup']);
  expect(await workflowCheck(repo)).toMatchObject({ status: 'warn', message: TOO_OLD, next });
  repo.git('push -q');
  expect([(await repo.ok('status')).warnings, await workflowCheck(repo)]).toEqual([undefined, undefined]);
});

test('a runner that was left beside a workflow which uses the action is not named', async () => {
  const files = { [WORKFLOW_PATH]: workflow({ ciWorkflows: [], uses: 'someone/git-loopx@v0' }), [RUNNER_PATH]: OLD };
  const { repo } = await small({ remote: true, files });
  expect((await repo.ok('status')).warnings).toBeUndefined();
});
