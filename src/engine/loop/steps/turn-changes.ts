/** Tells what turns have changed in the work tree from what a person has. The built-in steps touch only the former. */

import { existsSync, lstatSync, statSync, utimesSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Session } from '../../../app/session/session.ts';
import { LoopxError } from '../../../core/errors.ts';
import { unique } from '../../../core/model.ts';
import { listed } from '../../../core/text.ts';
import { pathsIn } from '../../../git/changes.ts';
import type { Git } from '../../../git/git.ts';
import { pathsBetween, readWorkTree, type WorkTreeState } from '../../../git/worktree.ts';
import { statsOf } from '../../../system/files.ts';

const RECORD = 'turn-changes.json';

/** While a turn runs the record is touched this often, so that its time tells when a killed runner stopped. */
const TOUCH_MS = 1000;
/** The agent of a killed runner has been ended this long after the last touch. */
const AFTER_KILL_MS = 4000;

interface TurnChanges {
  /** Where the last turn left the work tree. Unset while a turn runs, and after its runner was killed. */
  left?: Pick<WorkTreeState, 'branch' | 'tree'>;
  /** The files and folders that git ignored before the uncommitted work began. They are the person's. */
  ignored: string[];
}

const recordOf = ({ local }: Session) => local.read<TurnChanges>(RECORD);

/** A deleted file has changed when its folder has. */
const changedAtMs = (path: string): number => statsOf(path, lstatSync)?.ctimeMs ?? changedAtMs(dirname(path));

/** The uncommitted paths that no turn has left as they are now. */
async function personsChanges(session: Session, seen: WorkTreeState, uncommitted: string[]): Promise<string[]> {
  const { repo, local } = session;
  const record = recordOf(session);
  if (!record || (record.left && record.left.branch !== seen.branch)) return uncommitted;
  if (record.left)
    return pathsBetween(repo, record.left.tree, seen.tree).then((paths) =>
      paths.filter((path) => uncommitted.includes(path)),
    );
  const stoppedAtMs = statSync(join(local.folder, RECORD)).mtimeMs + AFTER_KILL_MS;
  return uncommitted.filter((path) => changedAtMs(join(repo.top as string, path)) > stoppedAtMs);
}

/** Whether a path was the person's own ignored file, before a turn changed the branch or the rules for ignoring. */
export function wasIgnored(session: Session): (path: string) => boolean {
  const { ignored = [] } = recordOf(session) ?? {};
  return (path) => ignored.some((entry) => (entry.endsWith('/') ? path.startsWith(entry) : path === entry));
}

/** What the rules for ignoring match. `ls-files` would add every folder that happens to hold nothing else. */
async function ignoredPaths(git: Git): Promise<string[]> {
  const flags = ['--porcelain', '-z', '--no-renames', '--ignored=matching', '--untracked-files=normal'];
  return pathsIn(await git.text(['status', ...flags])).flatMap((entry) =>
    entry.startsWith('!! ') ? entry.slice(3) : [],
  );
}

/** Refuses a work tree that holds changes of a person. Otherwise what changes is the turn's, until the returned call. */
export async function beginTurnChanges(session: Session): Promise<() => Promise<void>> {
  const { repo, local } = session;
  const [seen, ignoredNow] = await Promise.all([readWorkTree(repo), ignoredPaths(repo.git)]);
  const uncommitted = await pathsBetween(repo, seen.committed, seen.tree);
  const persons = uncommitted.length ? await personsChanges(session, seen, uncommitted) : [];
  if (persons.length) {
    const message = `A change to ${listed(persons)} is not committed, and no turn made it, so the runner leaves it alone. Commit, stash or ignore it, or give the runner a work tree of its own.`;
    throw new LoopxError('work_tree_dirty', message, { next: ['git status', 'git worktree add --detach ../runner'] });
  }
  const ignored = unique([...(uncommitted.length ? (recordOf(session)?.ignored ?? []) : []), ...ignoredNow]);
  local.write(RECORD, { ignored });
  const file = join(local.folder, RECORD);
  const touching = setInterval(() => existsSync(file) && utimesSync(file, new Date(), new Date()), TOUCH_MS).unref();
  return async () => {
    clearInterval(touching);
    if (!existsSync(repo.gitDir)) return;
    const { branch, tree } = await readWorkTree(repo);
    local.write(RECORD, { left: { branch, tree }, ignored });
  };
}
