/**
 * Work that is committed in the private clone and not pushed: it waits for a person's approval, holds a credential, or
 * met an outage. The next turn on this machine goes on from it, unless another machine has pushed work since.
 */

import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { GateOrigin, Todo, TurnResult } from '../../core/model.ts';
import { replaceFile } from '../../system/files.ts';
import { HELD_FOLDER } from '../../workspace/clone/folders.ts';
import type { ServedGoal } from '../supervisor/served-goal.ts';

export interface HeldWork {
  commit: string;
  /** The Todo's pushed commit at that time. */
  after?: string;
  offer?: HeldOffer;
}

/** What the agent offered, where only an approval is missing. */
export interface HeldOffer {
  summary: string;
  result?: TurnResult;
  waitsFor: 'person' | 'reviewer';
  /** The question about a protected file. Without it, the person is asked about a reviewer's objection. */
  origin?: GateOrigin;
}

const fileOf = ({ folder }: ServedGoal, todoId: string) => join(folder, HELD_FOLDER, `${todoId}.json`);

export function heldWork(served: ServedGoal, todo: Todo): HeldWork | undefined {
  const file = fileOf(served, todo.id);
  const held: HeldWork | undefined = existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')) : undefined;
  return held?.after === todo.code?.commit ? held : undefined;
}

export const holdWork = (served: ServedGoal, todo: Todo, held: Omit<HeldWork, 'after'>) =>
  replaceFile(fileOf(served, todo.id), JSON.stringify({ ...held, after: todo.code?.commit }));

/** Remembers the offer that goes with a commit that has just been pushed. */
export const holdOffer = (served: ServedGoal, todo: Todo, commit: string, offer: HeldOffer) =>
  replaceFile(fileOf(served, todo.id), JSON.stringify({ commit, after: commit, offer } satisfies HeldWork));

export const forgetHeldWork = (served: ServedGoal, todo: Todo) => rmSync(fileOf(served, todo.id), { force: true });
