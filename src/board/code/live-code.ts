/** Works out the diffs that a page shows, and remembers them for as long as the code stays the same. */

import type { Session } from '../../app/session/session.ts';
import { messageOf } from '../../core/errors.ts';
import type { Todo } from '../../core/model.ts';
import { listsDependencies } from '../../core/proof/dependency-files.ts';
import { kindOfFile } from '../../core/proof/kinds-of-file.ts';
import { unnoticedIn } from '../../core/proof/proof.ts';
import { dependentsOf } from '../../core/steering/revert.ts';
import { shellWord } from '../../core/text.ts';
import {
  type Comparison,
  goalComparison,
  isNotHere,
  ownCommits,
  todoComparisons,
} from '../../reports/code/comparisons.ts';
import { type DiffFile, filesBetween, hunksOf } from '../../reports/code/files.ts';
import { CodeSource } from '../../reports/code/source.ts';
import { marksIn } from '../../reports/code/unnoticed.ts';
import { revertVersion, versionOf } from '../../reports/versions.ts';
import { clonePathIn, privateFolder } from '../../workspace/clone/folders.ts';
import {
  type BoardGoal,
  canSteer,
  type Removal,
  type ShownCode,
  type ShownDiff,
  type ShownFile,
  type View,
} from '../view.ts';
import { shownFiles, shownTodos } from '../views/changes.ts';
import { drawLines } from './lines.ts';

/** In changed lines: what comes with a page, and what follows by itself. Then the same for one file, and its limit. */
const MOST = { withPage: 150, unasked: 20_000, fileUnasked: 1500, lockFileUnasked: 100, file: 20_000 };
const MOST_FILES_AT_ONCE = 100;
const MOST_REMEMBERED = 300;
const CONTEXT = { usual: 3, whole: 10_000 };

/** Code that is missing may be fetched at any moment, and git may fail only for a while. */
const LOOK_AGAIN_MS = 3000;

const KIND_ORDER = ['code', 'test'];

function inReadingOrder(files: DiffFile[]): DiffFile[] {
  const rank = ({ path }: DiffFile) => KIND_ORDER.indexOf(kindOfFile(path)) + 1 || KIND_ORDER.length + 1;
  const ranks = new Map(files.map((file) => [file, rank(file)]));
  return files.toSorted((a, b) => Number(ranks.get(a)) - Number(ranks.get(b)));
}

/** Says of each file on a page when its lines come. `sofar` counts the lines of the files before. */
function scheduled(file: ShownFile, sofar: { lines: number }): ShownFile {
  const size = file.added + file.removed;
  if (size === 0 || size > MOST.file) return file;
  const isLarge = size > (listsDependencies(file.path) ? MOST.lockFileUnasked : MOST.fileUnasked);
  if (isLarge || sofar.lines > MOST.unasked) return { ...file, comes: 'on_request' };
  // A file costs about as much as a few lines.
  sofar.lines += size + 5;
  return { ...file, comes: sofar.lines <= MOST.withPage ? 'with_page' : 'next' };
}

function removalOf({ goal, progress, todos: all }: BoardGoal, todo: Todo): Removal | undefined {
  const isGoing =
    progress.reverting?.includes(todo.id) || all.some((each) => !each.finished_at && each.reverts?.includes(todo.id));
  const isGone = todo.status === 'dropped' || todo.status === 'superseded';
  if (!goal.into || isGoing || isGone || todo.merges_base || todo.reverts) return undefined;
  const todos = [todo, ...dependentsOf(todo, all)];
  return { todos, seen: revertVersion(todos) };
}

export class LiveCode {
  private readonly source: CodeSource;
  private readonly remembered = new Map<string, { value: Promise<unknown>; until: number }>();

  constructor(session: Session) {
    this.source = new CodeSource(session, clonePathIn(privateFolder(session.repo, session.options.env)));
  }

  private remember<T>(facts: unknown[], make: () => Promise<T>, isLasting: (value: T) => boolean = () => true) {
    const key = versionOf(facts);
    let entry = this.remembered.get(key);
    if (!entry || entry.until < Date.now()) {
      const made = { value: make(), until: Number.POSITIVE_INFINITY };
      const expire = () => Object.assign(made, { until: Date.now() + LOOK_AGAIN_MS });
      made.value.then((value) => isLasting(value) || expire(), expire);
      entry = made;
    }
    // A Map keeps its order, so the first entry is the one that was used longest ago.
    this.remembered.delete(key);
    this.remembered.set(key, entry);
    const [oldest = ''] = this.remembered.keys();
    if (this.remembered.size > MOST_REMEMBERED) this.remembered.delete(oldest);
    return entry.value as Promise<T>;
  }

  /** `todos` are those whose unnoticed lines are marked. `owner` keeps apart the same file in two places of a page. */
  private async diffOf({ paths, ...comparison }: Comparison, todos: Todo[], owner: unknown): Promise<ShownDiff> {
    const { source } = this;
    const { versions } = comparison;
    if (!versions) return { ...comparison, files: [], marks: [] };
    const changed = (await filesBetween(source, versions)).filter(
      ({ path, oldPath = path }) => !paths || paths.has(path) || paths.has(oldPath),
    );
    const marks: ShownDiff['marks'] = [];
    for (const todo of todos) marks.push(...(await marksIn(source, todo, versions.to)));
    for (const mark of marks) mark.isGone ||= !changed.some(({ path }) => path === mark.file);
    const files = inReadingOrder(changed).map((file) => {
      const own = marks.filter((mark) => !mark.isGone && mark.file === file.path);
      return { ...file, marks: own, id: `lines_${versionOf(owner, versions, file.path, own)}` };
    });
    return { ...comparison, files, marks };
  }

  /** The diffs of one Todo or, with none, that of the whole Goal. */
  private async diffsOf(view: View, g: BoardGoal, todo?: Todo): Promise<ShownDiff[]> {
    const { source } = this;
    const { tip, change } = g.progress;
    const marked = (todo ? [todo] : g.todos.filter(({ status }) => status === 'done')).filter(
      (each) => unnoticedIn(each).length,
    );
    const owner = [g.goal.id, todo?.id, canSteer(view)];
    const make = async () => {
      const commits = await this.remember([g.goal.id, tip], () => ownCommits(source, g), Boolean);
      const comparisons = todo
        ? await todoComparisons(source, g, todo, commits)
        : [await goalComparison(source, g, commits)];
      // The user's own clone may lack what a run has pushed.
      const fetch = g.goal.remote ? `git fetch ${shellWord(g.goal.remote)} && ` : '';
      for (const each of comparisons) if (each.versions) each.command = fetch + each.command;
      // The search was of the Todo's latest work.
      return Promise.all(
        comparisons.map((each) => this.diffOf(each, each === comparisons.at(-1) ? marked : [], owner)),
      );
    };
    const code = todo ? [todo.code, todo.status, todo.reverted] : [tip, change];
    const facts = [owner, code, marked.map(({ broken_lines, code }) => [broken_lines, code])];
    return this.remember(facts, make, (diffs) => !diffs.some(isNotHere)).catch((error: unknown) => [
      { what: `Git could not read this code: ${messageOf(error)}`, files: [], marks: [] },
    ]);
  }

  private async diffsOn(view: View, g: BoardGoal) {
    const todos = new Map<Todo, ShownDiff[]>();
    for (const todo of shownTodos(view, g)) todos.set(todo, await this.diffsOf(view, g, todo));
    const isByFile = !view.route.todo && view.route.changes !== 'todo';
    return { todos, whole: isByFile ? await this.diffsOf(view, g) : [] };
  }

  /** The markup of each file's lines, by the file's id. */
  private async draw(view: View, { versions }: ShownDiff, files: ShownFile[], context: number) {
    const options = { goalId: view.goal?.goal.id ?? '', canPick: canSteer(view) };
    const hunks = versions && (await hunksOf(this.source, versions, files, context));
    return new Map(files.map((file) => [file.id, drawLines(file, hunks?.get(file.path) ?? [], options).text]));
  }

  async shownOn(view: View): Promise<ShownCode | undefined> {
    const { goal } = view;
    if (!goal) return undefined;
    const sofar = { lines: 0 };
    const withLines = async (diff: ShownDiff): Promise<ShownDiff> => {
      const shown = new Set(shownFiles(view, diff));
      const files = diff.files.map((file) => (shown.has(file) ? scheduled(file, sofar) : file));
      const first = files.filter(({ comes }) => comes === 'with_page');
      const ids = first.map(({ id }) => id);
      // The page asks for lines that could not be drawn here, and then shows the cause.
      const lines = await this.remember(ids, () => this.draw(view, diff, first, CONTEXT.usual)).catch(() => undefined);
      return { ...diff, files: files.map((file) => ({ ...file, lines: lines?.get(file.id) })) };
    };
    const { whole, todos } = await this.diffsOn(view, goal);
    const code: ShownCode = { whole: whole[0] && (await withLines(whole[0])), todos: new Map() };
    for (const [todo, diffs] of todos) {
      const removal = canSteer(view) ? removalOf(goal, todo) : undefined;
      code.todos.set(todo.id, { diffs: await Promise.all(diffs.map(withLines)), removal });
    }
    return code;
  }

  /** A file that is no longer on the page is left out. */
  async linesFor(view: View, ids: string[], isWhole: boolean): Promise<string> {
    if (!view.goal) return '';
    const wanted = new Set(ids.slice(0, MOST_FILES_AT_ONCE));
    const { whole, todos } = await this.diffsOn(view, view.goal);
    const drawn: string[] = [];
    for (const diff of [whole, ...todos.values()].flat()) {
      const files = diff.files.filter(({ id, added, removed }) => wanted.has(id) && added + removed <= MOST.file);
      drawn.push(...(await this.draw(view, diff, files, isWhole ? CONTEXT.whole : CONTEXT.usual)).values());
    }
    return drawn.join('');
  }
}
