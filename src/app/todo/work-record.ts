/**
 * What a work tree remembers of the work on each Todo. It is kept by Todo and in the git directory, so that neither
 * a change of agent nor `git clean` loses it.
 */

import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { unique } from '../../core/model.ts';
import { earliestVersions, type FileVersion } from '../../git/changes.ts';
import { ownChanges } from '../../git/changes-own.ts';
import type { Repo } from '../../git/repo.ts';
import { readWorkTree, type WorkTreeState } from '../../git/worktree.ts';
import { replaceFile } from '../../system/files.ts';

export interface WorkRecord {
  todo: string;
  /** The agent that is at work. What changes in the work tree meanwhile is its doing. */
  agent?: string;
  /** The work tree when that agent began or, with no agent at work, when the last one stopped. */
  base: WorkTreeState;
  /** Each file that was changed before `base`, as it was at first. */
  before: FileVersion[];
  /** Those of them that no write scope has allowed yet. */
  unjudged: string[];
}

const folderOf = ({ gitDir }: Repo, goal: string) => join(gitDir, 'loopx', 'work', goal);

const lastJudgedFile = ({ gitDir }: Repo) => join(gitDir, 'loopx', 'work', 'judged.json');

function readJson<T>(file: string): T | undefined {
  try {
    return JSON.parse(readFileSync(file, 'utf8')) ?? undefined;
  } catch {
    return undefined;
  }
}

export function workRecords(repo: Repo, goal: string): WorkRecord[] {
  const folder = folderOf(repo, goal);
  const names = existsSync(folder) ? readdirSync(folder).filter((name) => name.endsWith('.json')) : [];
  return names.flatMap((name) => readJson<WorkRecord>(join(folder, name)) ?? []);
}

const recordFile = (repo: Repo, goal: string, todo: string) => join(folderOf(repo, goal), `${todo}.json`);

export const workRecord = (repo: Repo, goal: string, todo: string) =>
  readJson<WorkRecord>(recordFile(repo, goal, todo));

const save = (repo: Repo, goal: string, record: WorkRecord) =>
  replaceFile(recordFile(repo, goal, record.todo), JSON.stringify(record));

export const removeRecord = (repo: Repo, goal: string, todo: string) =>
  rmSync(recordFile(repo, goal, todo), { force: true });

/** The files of this work tree when work on any Todo was last judged here. */
export const lastJudgedTree = (repo: Repo) => readJson<string>(lastJudgedFile(repo));

async function pause(repo: Repo, goal: string, record: WorkRecord, seen: WorkTreeState) {
  const { before } = await ownChanges(repo, record.base, seen);
  save(repo, goal, {
    todo: record.todo,
    base: seen,
    before: earliestVersions(record.before, before),
    unjudged: unique([...record.unjudged, ...before.map(({ path }) => path)]),
  });
}

/** What changes from here on is not the work of this Todo. What has changed so far still counts. */
export async function pauseWork(repo: Repo, goal: string, todo: string) {
  const record = workRecord(repo, goal, todo);
  if (record?.agent) await pause(repo, goal, record, await readWorkTree(repo));
}

/**
 * Notes that an agent begins work on a Todo, and has left any other. Work that was never judged, as after a crash,
 * keeps its older base. `isHeld` says whether another agent of this work tree is still at work on its own Todo.
 * `early` has files that the agent changed just before it began.
 */
export async function beginWork(
  repo: Repo,
  goal: string,
  { todo, agent }: { todo: string; agent: string },
  how: { seen?: WorkTreeState; isHeld?: (record: WorkRecord) => boolean; early?: FileVersion[] } = {},
) {
  const { seen = await readWorkTree(repo), isHeld = (record) => record.agent !== agent } = how;
  const records = workRecords(repo, goal);
  for (const other of records)
    if (other.agent && other.todo !== todo && !isHeld(other)) await pause(repo, goal, other, seen);
  const own = records.find((record) => record.todo === todo);
  const before = earliestVersions(own?.before ?? [], how.early ?? []);
  save(repo, goal, { todo, unjudged: [], ...own, before, agent, base: own?.agent ? own.base : seen });
}

/** Has the Todo `to` answer for some of the files in another record. */
export function moveEdits(repo: Repo, goal: string, from: WorkRecord, to: string, moves: (path: string) => boolean) {
  const own = workRecord(repo, goal, to);
  if (!own) return;
  const moved = from.before.filter(({ path }) => moves(path));
  const unjudged = unique([...own.unjudged, ...from.unjudged.filter(moves)]);
  save(repo, goal, { ...own, before: earliestVersions(own.before, moved), unjudged });
  const before = from.before.filter(({ path }) => !moves(path));
  if (before.length === 0) removeRecord(repo, goal, from.todo);
  else save(repo, goal, { ...from, before, unjudged: from.unjudged.filter((path) => !moves(path)) });
}

/** What judging a Todo's work has found. It replaces the records that it was drawn from. */
export interface JudgedRecord extends WorkRecord {
  /** The superseded Todos whose work it takes in. */
  replaces: string[];
}

export function endWork(repo: Repo, goal: string, { replaces, ...record }: JudgedRecord, { isComplete = false }) {
  replaceFile(lastJudgedFile(repo), JSON.stringify(record.base.tree));
  if (!isComplete) save(repo, goal, record);
  for (const todo of isComplete ? [record.todo, ...replaces] : replaces) removeRecord(repo, goal, todo);
}
