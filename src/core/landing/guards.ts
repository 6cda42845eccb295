/** What an agent's work must not hold when it leaves the machine. */

import type { Draft } from '../draft.ts';
import { isCiFile } from '../forge.ts';
import { ask, gatesAbout } from '../gate/ask.ts';
import type { GateOrigin, GoalState, Todo } from '../model.ts';
import { matchesAny } from '../scope.ts';
import { redacted } from '../secrets.ts';
import { clip, listed } from '../text.ts';
import type { Failure } from '../todo/done.ts';

interface Change {
  path: string;
  oid: string;
  added: string[];
}

/**
 * The first secret that the work gains. It is never quoted. A finding with no `path` is in the name of a file, and one
 * with no `kind` is a known secret, which no entry of `allowed` lets through. `source` says where that came from.
 */
export function secretFailure(
  findings: { path?: string; kind?: string; source?: string }[],
  allowed: string[] = [],
): Failure | undefined {
  const found = findings.find(({ path, kind }) => !kind || !path || !matchesAny(allowed, path));
  if (!found) return undefined;
  const { path, kind, source = 'a known secret' } = found;
  const what = kind ?? source;
  const where = path ? `${path} gains text that` : 'The name of a new file';
  const ifHarmless = kind
    ? 'A person can list a fixture under allow_credentials in .loopx/config.yaml.'
    : 'If it is no secret, a person can commit that value, or start loopx without it.';
  const message = `${where} seems to hold ${what}, so nothing was committed or pushed. Take it out, or ignore the file. ${ifHarmless}`;
  return { code: 'credential_refused', message };
}

const LARGEST_NEW_FILE = 5 * 2 ** 20;

/** A large file stays in the history of every clone for good. One that was large before has been let in by a person. */
export function largeFileFailure(files: { path: string; size: number; oldSize: number }[]): Failure | undefined {
  const large = files.filter(({ size, oldSize }) => size > LARGEST_NEW_FILE && oldSize <= LARGEST_NEW_FILE);
  if (large.length === 0) return undefined;
  const named = large.map(({ path, size }) => `${path} (${(size / 2 ** 20).toFixed(1)} MB)`);
  const message = `Nothing was pushed, because a new file may have at most ${LARGEST_NEW_FILE / 2 ** 20} MB: ${listed(named)}. Delete or ignore what is only output. A file that the project needs belongs in Git LFS, or a person commits it.`;
  return { code: 'change_refused', message };
}

/** A file counts as conflicted while it gains both the first and the last marker of a conflict. */
export function conflictFailure(changes: Change[]): Failure | undefined {
  const marked = changes.filter(({ added }) =>
    ['<<<<<<< ', '>>>>>>> '].every((marker) => added.some((line) => line.startsWith(marker))),
  );
  if (marked.length === 0) return undefined;
  return { code: 'merge_conflict', message: `${listed(marked.map(({ path }) => path))} still holds conflict markers.` };
}

/** Changes to the commands that runners execute, and to workflows, which run with the repository's secrets. */
export const protectedChanges = <T extends Change>(changes: T[]) =>
  changes.filter(({ path }) => /^\.loopx(\/|$)/i.test(path) || isCiFile(path));

/**
 * An approval holds for exactly this content of these files. `digest` must be a cryptographic hash of it, or an agent
 * could find other content with the same digest.
 */
export const protectedOrigin = (todoId: string, digest: string) =>
  ({ kind: 'protected', key: `${todoId} ${digest}` }) as const;

export function protectedVerdict(g: GoalState, origin: GateOrigin): 'approved' | 'undo' | undefined {
  const choice = gatesAbout(g, origin).findLast((gate) => gate.answer)?.answer?.choice;
  return choice === undefined ? undefined : choice === 'approve' ? 'approved' : 'undo';
}

export function askAboutProtected(
  tx: Draft,
  g: GoalState,
  todo: Todo,
  origin: GateOrigin,
  change: { paths: string[]; diff: string },
) {
  const question = `The work on Todo "${todo.id}" changes ${listed(change.paths)}, which decides what runs with your keys. Nothing is pushed until you approve. Answer "undo" to have the agent take it back, or reject to have the Todo replanned.\n\n${clip(redacted(change.diff), 20_000)}`;
  ask(tx, g, { question, options: ['approve', 'undo'], blocks: [todo.id], origin });
}
