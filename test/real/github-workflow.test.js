import { copyFileSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { it } from 'vitest';
import { WORKFLOW_PATH, workflow } from '../../src/github/setup/workflow.ts';
import { run, tool } from './github-tools.js';

const uses = `example/git-loopx@${'a'.repeat(40)}`;

it.for([
  ['with no other workflow', { ciWorkflows: [] }],
  ['with awkward workflow names', { ciWorkflows: ['C/C++ [linux]', 'say "hi": #1', '.github/workflows/unnamed.yml'] }],
  ['with a separate state repository', { ciWorkflows: ['CI'], separateState: true }],
  ['with the action', { ciWorkflows: ['CI'], uses, separateState: true }],
])('actionlint and zizmor pass the workflow %s', async ([, options], context) => {
  const cwd = mkdtempSync(join(tmpdir(), 'loopx-lint-'));
  context.onTestFinished(() => rmSync(cwd, { recursive: true }));
  mkdirSync(join(cwd, '.github/workflows'), { recursive: true });
  writeFileSync(join(cwd, WORKFLOW_PATH), workflow(options));
  copyFileSync(new URL('../../action.yml', import.meta.url), join(cwd, 'action.yml'));
  const sealed = { cwd, env: { HOME: cwd } };
  context.expect(await run(tool('actionlint', context), [WORKFLOW_PATH], sealed)).toEqual({ code: 0, output: '' });
  const audit = await run(tool('zizmor', context), ['--offline', '--pedantic', WORKFLOW_PATH, 'action.yml'], sealed);
  context.expect(audit).toEqual({ code: 0, output: context.expect.stringContaining('No findings') });
});
