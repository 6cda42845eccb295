/** Agents see only what is committed, and a plan is often run straight after it is written. */

import { lstatSync } from 'node:fs';
import { join, relative, sep } from 'node:path';
import type { Session } from '../../app/session/session.ts';
import { listed } from '../../core/text.ts';
import { filesOf } from '../../git/changes.ts';
import { commitTree, treeWithFile } from '../../git/merge.ts';
import { readRegularFile } from '../../system/user-file.ts';
import { secretIn } from '../outgoing/known-secrets.ts';
import type { RunContext } from '../supervisor/context.ts';

const MOST_BYTES = 2 ** 20;

/** The text of a file that is fit to push. A link could lead to a file outside the repository. */
function pushableText(session: Session, file: string): string | undefined {
  try {
    const text = lstatSync(file).isFile() ? readRegularFile(file, file, MOST_BYTES) : undefined;
    return text === undefined || secretIn(session, text) ? undefined : text;
  } catch {
    return undefined;
  }
}

/** The user's text, with the line ends of the committed one, if they have edited it since they had that. */
async function ifNewer(user: Session, path: string, text: string, oid: string) {
  const { git } = user.repo;
  const [committed] = git.blobs([oid]);
  if (committed === undefined) return undefined;
  const own = committed.includes('\r\n') ? text : text.replaceAll('\r\n', '\n');
  if (own.trim() === committed.trim()) return undefined;
  const hadIt = await git.maybe(['log', '-1', '--format=%H', `--find-object=${oid}`, '--', `:(top,literal)${path}`]);
  return hadIt ? own : undefined;
}

/**
 * A commit on top of `parent` that adds the documents which it lacks or has in an older form, or `parent` itself, and
 * the paths of those. `documents` may hold folders.
 */
export async function withPlanDocuments(run: RunContext, user: Session, parent: string, documents: string[]) {
  const { top, git } = user.repo;
  const { repo } = run.clone.session;
  if (!top || documents.length === 0) return { commit: parent, copied: [] };
  const named = documents.map((file) => relative(top, file).replaceAll(sep, '/'));
  const inside = named.filter((path) => !path.startsWith('../'));
  const pathspecs = inside.map((path) => `:(top,literal,attr:!filter)${path}`);
  const list = ['ls-files', '-z', '--full-name', '--cached', '--others', '--exclude-standard', '--', ...pathspecs];
  const notIgnored = inside.length ? (await git.text(list)).split('\0').filter(Boolean) : [];
  const present = new Map((await filesOf(repo.git, parent)).map(({ path, oid }) => [path, oid]));

  let tree = parent;
  const copied: string[] = [];
  for (const path of notIgnored) {
    const [own, oid] = [pushableText(run.clone.session, join(top, path)), present.get(path)];
    const text = own !== undefined && oid ? await ifNewer(user, path, own, oid) : own;
    if (text === undefined) continue;
    tree = await treeWithFile(repo, tree, path, text);
    copied.push(path);
  }
  const all = [...present.keys(), ...copied];
  const missing = named.filter((name) => !all.some((path) => path === name || path.startsWith(`${name}/`)));
  if (missing.length)
    run.notice(
      `Agents get their Todos, but cannot read ${listed(missing)}. A file is not copied to the Goal's branch if it is ignored, stored through a git filter, outside the repository or over 1 MB, or seems to hold a credential.`,
    );
  if (copied.length === 0) return { commit: parent, copied };
  run.notice(
    `The starting commit lacks ${listed(copied)} as you have it, so a copy is committed to the Goal's branch for agents to read.`,
  );
  const message = 'Add the plan\n\nAgents read it as they work.\n';
  return { commit: await commitTree(repo, { tree, parents: [parent], message }), copied };
}
