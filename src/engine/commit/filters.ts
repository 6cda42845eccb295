/** A file that a filter encrypts, or moves to Git LFS, must never be stored without that filter. */

import { lstatSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { refused } from '../../core/errors.ts';
import { unique } from '../../core/model.ts';
import { listed, shellWord } from '../../core/text.ts';
import type { Failure } from '../../core/todo/done.ts';
import { attributeLines, filtersOf } from '../../git/attributes.ts';
import { filesOf, isAbsent, pathsIn, versionsBefore } from '../../git/changes.ts';
import type { FileChange } from '../../git/diff.ts';
import { type Git, gitMessage } from '../../git/git.ts';
import { treeWithVersions } from '../../git/snapshot.ts';
import { blobId } from '../../store/commit.ts';
import { statsOf } from '../../system/files.ts';
import type { WorkTree } from '../../workspace/work-tree.ts';
import type { RunClone } from '../clone/private-clone.ts';
import type { PlacedWork } from '../job/stages.ts';

const encrypts = (filter = '') => /crypt|sops|secret|vault/i.test(filter);
const isAttributes = ({ path }: { path: string }) => /(^|\/)\.gitattributes$/.test(path);
const isNeeded = (filter: string) => filter === 'lfs' || encrypts(filter);

const usersFilesWith = async ({ user }: RunClone, filter: string) =>
  user.top ? pathsIn(await user.git.maybe(['ls-files', '-z', '--', `:(attr:filter=${filter})`])) : [];

/** The files that are plain text in the user's work tree, and encrypted in their commits. */
export async function decryptedFiles(clone: RunClone): Promise<string[]> {
  const unlocked = [...clone.userGit.filters].filter(([name, works]) => works && encrypts(name));
  return (await Promise.all(unlocked.map(([name]) => usersFilesWith(clone, name)))).flat();
}

function missingFilter(filter: string) {
  const [cause, cure] =
    filter === 'lfs'
      ? ['Git LFS is not set up here, so large files would be committed as they are', 'git lfs install']
      : ['this clone is locked, so a new file would be pushed as plain text', 'git-crypt unlock'];
  const without = `git config ${shellWord(`filter.${filter}.required`)} false`;
  return refused(
    'filter_unusable',
    `The project stores files through the git filter "${filter}", and ${cause}. Nothing was changed. To work without the filter, run the last command below. Work that changes such a file then goes back to the agent.`,
    ...(/^(lfs$|git-crypt)/.test(filter) ? [cure] : []),
    without,
  );
}

/** Refuses a project that needs a filter which the user's clone lacks, or whose program fails on one of their own files. */
export async function requireWorkingFilters(clone: RunClone, git: Git, commit: string) {
  const { filters } = clone.userGit;
  const lines = await attributeLines(git, commit, 'filter=');
  for (const filter of unique(lines.flatMap(({ line }) => /\sfilter=(\S+)/.exec(line)?.[1] ?? []))) {
    if (!filters.has(filter) && isNeeded(filter)) throw missingFilter(filter);
    const files = (filters.get(filter) ? await usersFilesWith(clone, filter) : []).slice(0, 100);
    const sizeOf = (path: string) => statsOf(join(clone.user.git.cwd, path))?.size ?? Number.POSITIVE_INFINITY;
    const [sample] = files.filter((path) => Number.isFinite(sizeOf(path))).sort((a, b) => sizeOf(a) - sizeOf(b));
    const tried = sample && (await clone.user.git.run(['hash-object', '--', sample]));
    if (tried && (!tried.ok || (isNeeded(filter) && /^error: /m.test(tried.stderr))))
      throw refused(
        'filter_unusable',
        `The git filter "${filter}" fails on your own ${sample}, so no such file could be committed. Nothing was changed. Git says: ${gitMessage(tried.stderr)}`,
        `git hash-object -- ${shellWord(sample)}`,
      );
  }
}

/** Git LFS alone needs no watching: it passes a pointer through, and a large file that it misses goes back anyway. */
const hasOtherFilters = ({ userGit }: RunClone) =>
  [...userGit.filters].some(([name, works]) => name !== 'lfs' || !works);

/**
 * The agent's own git has no key, so its `git checkout .` leaves a file encrypted. That is no change, and must not be
 * encrypted a second time. Gives the tree with such files as `base` has them.
 */
export async function withoutStoredForms(clone: RunClone, tree: WorkTree, base: string, staged: string) {
  if (!hasOtherFilters(clone)) return staged;
  const { repo } = clone;
  const before = (await versionsBefore(repo.git, base, staged)).filter((version) => !isAbsent(version));
  const paths = before.map(({ path }) => path);
  const filtered = await filtersOf(repo, base, paths);
  const algorithm = repo.config.get('extensions.objectformat') ?? 'sha1';
  const stored = before.filter(({ path, oid }) => {
    const file = join(tree.top, path);
    return (
      encrypts(filtered.get(path)) &&
      statsOf(file, lstatSync)?.isFile() &&
      blobId(readFileSync(file), algorithm) === oid
    );
  });
  if (stored.length === 0) return staged;
  const restored = await treeWithVersions(repo, staged, stored);
  await tree.takeFilesOf(restored);
  return restored;
}

/**
 * Git filters a file again only when it has changed. So where the attributes differ from those of the `earlier` work, its
 * files are stored anew: one that went back for its size may be in Git LFS now, and one that was exposed encrypted again.
 */
export async function withFiltersApplied(
  { userGit }: RunClone,
  { tree, base, earlier }: Pick<PlacedWork, 'tree' | 'base' | 'earlier'>,
  staged: string,
): Promise<string> {
  const { git } = tree.repo;
  if (!earlier || userGit.filters.size === 0) return staged;
  if (!(await versionsBefore(git, earlier, staged)).some(isAttributes)) return staged;
  const files = (await versionsBefore(git, staged, base)).filter(({ mode }) => mode.startsWith('100'));
  if (files.length === 0) return staged;
  const add = ['--literal-pathspecs', 'add', '--renormalize', '--pathspec-from-file=-', '--pathspec-file-nul'];
  await git.text(add, { input: files.map(({ path }) => path).join('\0') });
  return git.text(['write-tree']);
}

const isNone = (oid: string) => /^0+$/.test(oid);

/** A shorter text, such as that of an empty file, is the same in many files. */
const SHORTEST_TELLING = 8;

/** The ids that the user's encrypted files would have as plain text. */
async function plainTextIds(clone: RunClone): Promise<string[]> {
  const { git } = clone.user;
  const isTelling = (path: string) => (statsOf(join(git.cwd, path))?.size ?? 0) >= SHORTEST_TELLING;
  const input = (await decryptedFiles(clone)).flatMap((path) => (isTelling(path) ? `${JSON.stringify(path)}\n` : []));
  const hash = ['hash-object', '--no-filters', '--stdin-paths'];
  return input.length ? (await git.text(hash, { input: input.join('') })).split('\n') : [];
}

/** Those of the `plain` files that are a copy of an encrypted one, or are new and named like one that is `gone`. */
async function takenOutOfEncryption(clone: RunClone, plain: FileChange[], gone: string[]): Promise<string[]> {
  const ids = new Set(plain.length ? await plainTextIds(clone) : []);
  const names = new Set(gone.map((path) => basename(path)));
  return plain.flatMap(({ path, oid, oldOid }) =>
    ids.has(oid) || (isNone(oldOid) && names.has(basename(path))) ? path : [],
  );
}

/** Work that takes files out of their encryption, or changes one whose filter this clone does not have. */
export async function filterFailure(
  clone: RunClone,
  { base, tree, changes }: { base: string; tree: string; changes: FileChange[] },
): Promise<Failure | undefined> {
  if (!hasOtherFilters(clone) || changes.length === 0) return undefined;
  const { repo, userGit } = clone;
  const written = changes.flatMap(({ path, oid }) => (isNone(oid) ? [] : path));
  const deleted = changes.flatMap(({ path, oid }) => (isNone(oid) ? path : []));
  const paths = changes.some(isAttributes) ? (await filesOf(repo.git, tree)).map(({ path }) => path) : written;
  const [before, now] = await Promise.all([
    filtersOf(repo, base, [...paths, ...deleted]),
    filtersOf(repo, tree, paths),
  ]);
  const lacks = (filter?: string) => !!filter && isNeeded(filter) && !userGit.filters.get(filter);
  const exposed = paths.filter((path) => encrypts(before.get(path)) && before.get(path) !== now.get(path));
  const unfiltered = written.filter((path) => lacks(now.get(path)));
  const refusal = (why: string): Failure => ({
    code: 'change_refused',
    message: `${why}, so nothing was pushed. Undo it, or ask a person.`,
  });
  if (exposed.length)
    return refusal(`The change to .gitattributes ends the encryption of ${listed(exposed)}. Only a person may do that`);
  if (unfiltered.length)
    return refusal(`${listed(unfiltered)} must be stored through a git filter that this machine does not have`);
  const plain = changes.filter(({ path, oid }) => !isNone(oid) && !encrypts(now.get(path)));
  const gone = deleted.filter((path) => encrypts(before.get(path)));
  const moved = await takenOutOfEncryption(clone, plain, gone);
  return moved.length
    ? refusal(`An encrypted file was moved or copied to ${listed(moved)}, which .gitattributes does not encrypt`)
    : undefined;
}
