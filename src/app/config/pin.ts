import { invalid, refused } from '../../core/errors.ts';
import { clip } from '../../core/text.ts';
import type { Git } from '../../git/git.ts';
import type { Session } from '../session/session.ts';
import type { LoadedConfig } from './loaded.ts';
import { CONFIG_PATH } from './loaded.ts';
import { parseConfig } from './parse.ts';

/** The text of the config file in a commit. Nothing, where the commit has none. */
export const configTextAt = (git: Git, commit: string) =>
  git.blobs([`${commit}:${CONFIG_PATH}`])[0]?.replace(/^\ufeff/, '');

/** The config of a commit that a person wants every runner to use. Other machines must be able to fetch it. */
export async function configToPin({ repo }: Session, typed: string): Promise<LoadedConfig & { commit: string }> {
  const commit = await repo.git.maybe(['rev-parse', '-q', '--verify', '--end-of-options', `${typed}^{commit}`]);
  const text = commit && configTextAt(repo.git, commit);
  if (!commit || text === undefined)
    throw invalid(
      'unknown_revision',
      `"${clip(typed, 80)}" is no commit that has ${CONFIG_PATH}.`,
      `git log -- ${CONFIG_PATH}`,
    );
  if (repo.remotes.length && (await repo.git.text(['rev-list', '-1', commit, '--not', '--remotes'])))
    throw refused(
      'code_not_pushed',
      `${commit.slice(0, 10)} is not pushed, so no other machine could read it.`,
      'git push',
    );
  return { ...parseConfig(text), commit };
}
