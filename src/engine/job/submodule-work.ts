import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { listed } from '../../core/text.ts';
import type { Failure } from '../../core/todo/done.ts';
import type { FileChange } from '../../git/diff.ts';
import type { Repo } from '../../git/repo.ts';
import { newSubmoduleAddresses, submodulePaths } from '../../workspace/submodules.ts';
import type { WorkTree } from '../../workspace/work-tree.ts';
import { isCopyEdited } from '../../workspace/write-files.ts';
import type { PlacedWork } from './stages.ts';

/** Whether a git command in a submodule prints anything, or fails. An agent may have written its settings, so it runs inside. */
async function printsAnything({ top, launcher }: WorkTree, path: string, args: string[]): Promise<boolean> {
  let hasPrinted = false;
  const { ok } = await launcher.run({
    role: 'hook',
    run: ['git', '--no-optional-locks', '-C', path, ...args],
    cwd: top,
    timeoutMs: 600_000,
    onLine(_, stream) {
      hasPrinted ||= stream === 'stdout';
    },
  });
  return hasPrinted || !ok;
}

/** A submodule is a repository, or else a plain copy of the user's. */
const isEdited = (user: Repo, tree: WorkTree, path: string) =>
  existsSync(join(tree.top, path, '.git'))
    ? printsAnything(tree, path, ['status', '--porcelain'])
    : isCopyEdited(user.git, tree.repo, path);

/** Submodules are fetched outside the sandbox with the user's logins, so a confined agent may not say from where. */
export const namesNewSubmodule = async ({ tree, parents }: Pick<PlacedWork, 'tree' | 'parents'>) =>
  tree.launcher.confines({ role: 'agent' }) && (await newSubmoduleAddresses(tree.repo.git, parents)).length > 0;

/** A commit of a submodule that only this machine has, or changes in one that are not committed, would be lost. */
export async function submoduleFailure(
  user: Repo,
  { tree, parents }: PlacedWork,
  changes: FileChange[],
): Promise<Failure | undefined> {
  if (await namesNewSubmodule({ tree, parents }))
    return {
      code: 'change_refused',
      message:
        'Nothing was pushed, because .gitmodules names a new address. Only a person may add or move a submodule. Undo it, or ask one.',
    };
  const lost = new Set<string>();
  for (const { path, oid } of changes.filter(({ isSubmodule }) => isSubmodule))
    if (await printsAnything(tree, path, ['rev-list', '-1', oid, '--not', '--remotes'])) lost.add(path);
  for (const path of await submodulePaths(tree.repo.git)) if (await isEdited(user, tree, path)) lost.add(path);
  if (lost.size === 0) return undefined;
  const message = `The work in the submodule ${listed([...lost])} is in no commit that a remote has, so it cannot be delivered. Leave submodules as they are, or ask a person.`;
  return { code: 'code_not_pushed', message };
}
