import { type SimpleGit, simpleGit } from 'simple-git';
import { messageOf } from '../core/errors.ts';
import { gitMessage } from '../git/git.ts';
import { LONG_PATHS } from '../git/settings.ts';
import { programNamed } from '../system/programs.ts';
import type { Launcher } from './launcher.ts';
import type { Purpose } from './policy.ts';

export type Porcelain = SimpleGit;

/** simple-git in a work tree of the user's code. Every exit but 0 is an error that quotes git, after `what` failed. */
export function porcelain(
  launcher: Launcher,
  how: Purpose & { cwd: string; what: string; signal?: AbortSignal; timeoutMs: number },
): Porcelain {
  const env = { GIT_TERMINAL_PROMPT: '0', ...launcher.environment(how) };
  return simpleGit({
    baseDir: how.cwd,
    binary: programNamed('git', env),
    config: [LONG_PATHS],
    abort: how.signal,
    timeout: { block: how.timeoutMs },
    allowEnvironment: Object.keys(env),
    unsafe: { allowUnsafeConfigEnvCount: true, allowUnsafeCustomBinary: true },
    // A hook may refuse without a word, which simple-git would take for success.
    errors: (error, { exitCode, stdOut, stdErr }) => {
      if (!error && exitCode === 0) return undefined;
      const said =
        gitMessage(Buffer.concat([...stdErr, ...stdOut]).toString()) || messageOf(error ?? 'no reason given');
      return new Error(`${how.what} failed: ${said}`);
    },
  }).env(env);
}
