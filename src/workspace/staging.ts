/** Finds what has been changed in a tree, and enters it in loopx's own index. No git is started inside the tree's repositories. */

import { existsSync, lstatSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { unique } from '../core/model.ts';
import { pathsIn } from '../git/changes.ts';
import type { Repo } from '../git/repo.ts';
import { statsOf } from '../system/files.ts';
import type { GivenFiles } from './installs/given-files.ts';
import { isToolOutput } from './installs/kinds.ts';
import { seeing } from './repository/foreign-objects.ts';
import type { InnerRepository } from './repository/inner.ts';
import { submodulePaths } from './submodules.ts';
import { filesUnder, foldersOf } from './walk.ts';

export interface Staged {
  tree: string;
  /** Files that were written and are not part of the tree, though no tool seems to have made them. */
  leftOut: string[];
  /** Folders in which a repository had been started. It is gone, and their files are in the tree. */
  flattened: string[];
}

interface StagedTree {
  repo: Repo;
  inner: InnerRepository;
  given: GivenFiles;
}

// To see whether a submodule is dirty, git would start itself in there, with that repository's settings.
const STATUS = [
  'status',
  '--porcelain',
  '-z',
  '--no-renames',
  '-uall',
  '--ignored=matching',
  '--ignore-submodules=dirty',
];

const asInput = (paths: string[]) => ({ input: paths.map((path) => `${path}\0`).join('') });

async function readStatus({ git }: Repo) {
  const entries = pathsIn(await git.text(STATUS));
  const having = (code: RegExp) => entries.flatMap((entry) => (code.test(entry) ? entry.slice(3) : []));
  return {
    untracked: having(/^\?\?/),
    ignored: having(/^!!/),
    deleted: having(/^[^U]D/),
    changed: having(/^(.[MTAU]|UD)/),
  };
}

/** A repository with a remote holds somebody else's code. */
function isClone(folder: string): boolean {
  const config = join(folder, '.git', 'config');
  return !!statsOf(config, lstatSync)?.isFile() && /^\[remote /m.test(readFileSync(config, 'utf8'));
}

/** Removes the repositories that were started around these paths. Git would record such a folder, and none of its files. */
function flatten(top: string, paths: string[], submodules: string[]): string[] {
  const folders = unique(paths.flatMap((path) => [...foldersOf(path), ...(path.endsWith('/') ? [path] : [])]));
  const started = folders.filter(
    (folder) =>
      lstatSync(join(top, folder.slice(0, -1))).isDirectory() &&
      statsOf(join(top, folder, '.git'), lstatSync) &&
      !submodules.includes(folder.slice(0, -1)) &&
      !isClone(join(top, folder)),
  );
  for (const folder of started) rmSync(join(top, folder, '.git'), { recursive: true, force: true });
  return started;
}

/** The ignored files that the agent has added by force, and those that it has had git stop tracking. */
async function trackingChanges({ repo: { git, gitDir }, inner, given }: StagedTree) {
  const index = inner.changedIndex;
  if (!index) return { forced: [], dropped: [] };
  writeFileSync(join(gitDir, 'given'), given.patterns);
  const list = ['ls-files', '-z', '--cached', '--ignored', '--exclude-standard', '-X', join(gitDir, 'given')];
  const env = { ...seeing(inner.objects).env, GIT_INDEX_FILE: index };
  const [theirs, ours] = await Promise.all([git.maybe(list, { env }), git.text(list)]);
  if (theirs === undefined) return { forced: [], dropped: [] };
  const [now, before] = [new Set(pathsIn(theirs)), new Set(pathsIn(ours))];
  return {
    forced: [...now].filter((path) => !before.has(path) && !given.isUsers(path)),
    dropped: [...before].filter((path) => !now.has(path)),
  };
}

/** The files that a sparse checkout has taken away. They have not been deleted. */
async function hiddenFiles({ repo: { git }, inner }: StagedTree): Promise<Set<string>> {
  const index = inner.isSparse && inner.changedIndex;
  const env = { ...seeing(inner.objects).env, GIT_INDEX_FILE: index || undefined };
  const entries = index ? pathsIn(await git.maybe(['ls-files', '-z', '-t'], { env })) : [];
  return new Set(entries.flatMap((entry) => (entry.startsWith('S ') ? entry.slice(2) : [])));
}

export async function stage(staged: StagedTree): Promise<Staged> {
  const { repo, given } = staged;
  const { git } = repo;
  const top = git.cwd;
  const [first, tracking, hidden, submodules] = await Promise.all([
    readStatus(repo),
    trackingChanges(staged),
    hiddenFiles(staged),
    submodulePaths(git),
  ]);
  const flattened: string[] = [];
  let status = first;
  for (;;) {
    const own = [...status.changed, ...status.untracked.filter((path) => !given.has(path))];
    const started = flatten(
      top,
      own.filter((path) => existsSync(join(top, path))),
      submodules,
    );
    if (started.length === 0) break;
    flattened.push(...started);
    status = await readStatus(repo);
  }

  const isNew = (path: string) => (path.endsWith('/') ? submodules.includes(path.slice(0, -1)) : !given.has(path));
  const forced = tracking.forced.filter((path) => [...filesUnder(top, path, () => true)].length > 0);
  const dropped = new Set(tracking.dropped);
  const added = [...status.changed, ...status.untracked.filter(isNew), ...forced].filter((path) => !dropped.has(path));
  const removed = [...status.deleted.filter((path) => !hidden.has(path)), ...dropped];
  const restored = status.deleted.filter((path) => hidden.has(path));
  if (restored.length) await git.text(['checkout-index', '--force', '-u', '-z', '--stdin'], asInput(restored));
  if (removed.length) await git.text(['update-index', '--force-remove', '-z', '--stdin'], asInput(removed));
  const update = ['update-index', '--add', '--remove', '--replace', '-z', '--stdin'];
  if (added.length) await git.text(update, asInput(added.map((path) => path.replace(/\/$/, ''))));

  const isTools = (path: string) => isToolOutput(top, path);
  const others = [
    ...status.ignored.filter((path) => !(path.endsWith('/') && given.isMade(path))),
    ...status.untracked.filter((path) => !isNew(path)),
  ];
  const known = new Set([...forced, ...dropped]);
  const leftOut = others
    .flatMap((path) => (given.isUnchanged(path) ? [] : [...filesUnder(top, path, isTools)]))
    .filter((path) => !known.has(path) && !given.isUnchanged(path) && !isTools(path));
  return { tree: await git.text(['write-tree']), leftOut, flattened };
}
