/**
 * Work that is committed in the private clone and not delivered: it waits for a person's approval, holds a credential,
 * failed its checks or met an outage. The next turn on this machine goes on from it, unless another machine has
 * recorded work since.
 */

import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { GateOrigin, Todo, TurnResult } from '../../core/model.ts';
import { digest } from '../../system/digest.ts';
import { replaceFile } from '../../system/files.ts';
import { HELD_FOLDER } from '../../workspace/clone/folders.ts';
import type { ServedGoal } from '../supervisor/served-goal.ts';

export interface HeldWork {
  commit: string;
  tree: string;
  /** The Todo's recorded commit at that time. */
  after?: string;
  /** Its history holds the user's uncommitted files, so it may go nowhere but into their work tree. */
  isOnSnapshot?: boolean;
  offer?: HeldOffer;
  /** A digest of the Todo's words at that time. An offer holds only for those. */
  words?: string;
}

/** What the agent offered, where only an approval or the delivery is missing. */
export interface HeldOffer {
  summary: string;
  result?: TurnResult;
  waitsFor: 'person' | 'check_approval' | 'reviewer' | 'delivery';
  /** The question about a protected file. Without it, the person is asked about a reviewer's objection. */
  origin?: GateOrigin;
}

const fileOf = ({ folder }: ServedGoal, todoId: string) => join(folder, HELD_FOLDER, `${todoId}.json`);

const wordsOf = ({ title, body }: Todo) => digest(JSON.stringify([title, body]));

const startsFromSnapshots = (served: ServedGoal) => 'delivery' in served && served.delivery === 'work_tree';

export function heldWork(served: ServedGoal, todo: Todo): HeldWork | undefined {
  const file = fileOf(served, todo.id);
  const held: HeldWork | undefined = existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')) : undefined;
  if (held && held.words !== wordsOf(todo)) held.offer = undefined;
  if (held?.isOnSnapshot && !startsFromSnapshots(served)) return undefined;
  return held && (held.after === todo.code?.commit || (todo.code && held.tree === todo.code.tree)) ? held : undefined;
}

/** Without a commit, the Todo has no work to hold. */
export function holdWork(
  served: ServedGoal,
  todo: Todo,
  { commit, tree }: { commit?: string; tree: string },
  offer?: HeldOffer,
) {
  if (!commit) return;
  const isOnSnapshot = startsFromSnapshots(served);
  const held: HeldWork = { commit, tree, offer, after: todo.code?.commit, words: wordsOf(todo), isOnSnapshot };
  replaceFile(fileOf(served, todo.id), JSON.stringify(held));
}

/** The commit with the Todo's earlier work, held here or pushed, if it can be had. */
export async function earlierWork(served: ServedGoal, todo: Todo): Promise<string | undefined> {
  const pushed = todo.code?.pushed ? todo.code : undefined;
  const commit = heldWork(served, todo)?.commit ?? pushed?.commit;
  return commit && (await served.run.branches.fetch(commit, pushed?.branch)) ? commit : undefined;
}

export const forgetHeldWork = (served: ServedGoal, todo: Todo) => rmSync(fileOf(served, todo.id), { force: true });
