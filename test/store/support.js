import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, vi } from 'vitest';
import { Git } from '../../src/git/git.ts';
import { project } from '../support/world.js';

export const PLAN = 'goal: { id: ship, objective: Ship it }\ntodos:\n  - { id: a, title: First }\n';

export const small = (options) => project({ plan: PLAN, files: {}, ...options });

export const tip = (repo) => repo.git('rev-parse loopx/state');

export const titles = async (repo, ...flags) =>
  (await repo.ok('todo list --all', ...flags)).todos.map(({ title }) => title).sort();

export const failure = (exit, code, cause = /./) => ({ exit, error: { code, message: expect.stringMatching(cause) } });

export const hook = (bare, name, script) =>
  writeFileSync(join(bare.dir, 'hooks', name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });

/** Runs `meddle` once, just before this process next starts the given git command. Git itself stays real. */
export function justBefore(verb, meddle) {
  const { run } = Git.prototype;
  const spy = vi.spyOn(Git.prototype, 'run').mockImplementation(async function (args, options) {
    if (args.includes(verb)) {
      spy.mockRestore();
      await meddle(args, options);
    }
    return run.call(this, args, options);
  });
  onTestFinished(() => spy.mockRestore());
}

/** The git commands that one loopx command starts, as git's own trace records them. */
export async function gitCommandsOf(repo, line) {
  const file = join(repo.world.root, 'trace.json');
  await repo.with({ GIT_TRACE2_EVENT: file }).ok(line);
  const events = readFileSync(file, 'utf8').trim().split('\n').map(JSON.parse);
  rmSync(file);
  return events
    .filter(({ event, sid }) => event === 'cmd_name' && !sid.includes('/'))
    .map(({ name }) => name)
    .sort();
}
