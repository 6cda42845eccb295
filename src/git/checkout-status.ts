// biome-ignore lint/style/noRestrictedImports: this is the user's own git in their own checkout, and no code of an agent.
import { simpleGit } from 'simple-git';
import type { Env } from '../system/env.ts';
import { programNamed } from '../system/programs.ts';

/** The tracked files that the user has changed in their checkout and not committed. Their index is left as it is. */
export async function uncommittedFiles(top: string, userEnv: Env): Promise<string[]> {
  const env = { ...userEnv, GIT_OPTIONAL_LOCKS: '0' };
  const git = simpleGit({
    baseDir: top,
    binary: programNamed('git', env),
    allowEnvironment: Object.keys(env),
    unsafe: { allowUnsafeConfigEnvCount: true, allowUnsafeCustomBinary: true },
  });
  // This only informs. A filter that fails here is named by the start's own look at the filters.
  const status = await git
    .env(env)
    .status(['--untracked-files=no'])
    .catch(() => undefined);
  return status?.files.map(({ path }) => path) ?? [];
}
