import { type SimpleGit, simpleGit } from 'simple-git';
import { messageOf } from '../core/errors.ts';
import type { Env } from '../system/process.ts';
import { programNamed } from '../system/process-path.ts';
import { gitMessage } from './git.ts';
import { LONG_PATHS } from './settings.ts';

/** simple-git in a work tree of the user's code. Every exit but 0 is an error that quotes git, after `what` failed. */
export function porcelain(
  baseDir: string,
  given: Env,
  how: { what: string; signal?: AbortSignal; timeoutMs: number },
): SimpleGit {
  const env = { GIT_TERMINAL_PROMPT: '0', ...given };
  return simpleGit({
    baseDir,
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
