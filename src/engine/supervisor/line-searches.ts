/** Searches the work of finished Todos for lines that no test notices, one Todo at a time and beside the jobs. */

import type { Session } from '../../app/session/session.ts';
import { checksOf } from '../../core/checks.ts';
import { messageOf } from '../../core/errors.ts';
import type { BrokenLines } from '../../core/model.ts';
import { recordBrokenLines } from '../../core/proof/proof.ts';
import type { KnownRuns } from '../../proof/known-runs.ts';
import type { SearchRequest } from '../../proof/search.ts';
import type { Preparing, WorkTree } from '../../workspace/work-tree.ts';
import type { RunContext } from './context.ts';

const FOR_EACH_TODO_MS = 2 * 60_000;
const BEFORE_AUDIT_MS = 4 * 60_000;

export interface LineSearch extends Pick<SearchRequest, 'base' | 'checks'> {
  todo: string;
  /** The commit that is searched. */
  commit: string;
  /** The tree that the Todo's record names. */
  tree?: string;
  /** The commit is the one that landed, whose lines may have other numbers than in that tree. */
  isLanded?: boolean;
}

/** What a search needs of the Goal that is served. */
interface Served {
  run: RunContext;
  session: Session;
  knownRuns: KnownRuns;
  inCleanTree<T>(commit: string, how: Preparing, use: (tree: WorkTree) => Promise<T>): Promise<T>;
}

export class LineSearches {
  underWay?: Promise<void>;
  private readonly waiting = new Map<string, LineSearch>();
  /** The Todos in which this run has found lines. */
  private readonly withLines = new Set<string>();
  private deadline = Number.POSITIVE_INFINITY;

  constructor(private readonly served: Served) {}

  add(search: LineSearch) {
    this.waiting.set(search.todo, search);
    this.underWay ??= this.work().finally(() => {
      this.underWay = undefined;
      this.served.run.wake();
    });
  }

  /** Waits for the searches, which share the time that is left. It takes up those of landed work that a run left undone. */
  async finish() {
    const { session } = this.served;
    this.deadline = Date.now() + BEFORE_AUDIT_MS;
    await this.underWay;
    const left = await session.peek((tx) => {
      const g = session.goal(tx);
      return tx.allFinished(g).flatMap((todo): LineSearch | [] => {
        const { merged: commit, tree } = todo.code ?? {};
        if (todo.broken_lines?.search !== 'pending' || !g.goal.into || !commit) return [];
        return {
          todo: todo.id,
          commit,
          tree,
          isLanded: true,
          base: `${commit}^`,
          checks: checksOf(g, todo).map((check) => ({ check })),
        };
      });
    });
    for (const search of left) this.add(search);
    await this.underWay;
    this.deadline = Number.POSITIVE_INFINITY;
    await (await import('./landed-lines.ts')).renumberLandedLines(session);
  }

  /** A Todo's search may end before its landing or after it, so both call this. The audit may be on another machine. */
  async renumber(todos: string[]) {
    const ids = todos.filter((id) => this.withLines.has(id));
    if (ids.length) await (await import('./landed-lines.ts')).renumberLandedLines(this.served.session, ids);
  }

  private async work() {
    const { run, session } = this.served;
    for (const [todo, search] of this.waiting) {
      const share = Math.floor((this.deadline - Date.now()) / this.waiting.size);
      this.waiting.delete(todo);
      try {
        const found = await this.search(search, Math.min(share, FOR_EACH_TODO_MS));
        if (search.isLanded && found.unnoticed) found.commit = search.commit;
        await session.change('run search', { todo }, (tx, g) => recordBrokenLines(tx, g, search, found) ?? {});
        if (found.unnoticed?.length) this.withLines.add(todo);
        await this.renumber([todo]);
      } catch (error) {
        if (run.signal.aborted) return;
        run.notice(`${todo}: its lines could not be searched. ${messageOf(error)}`);
      }
    }
  }

  private async search({ commit, base, checks }: LineSearch, limitMs: number): Promise<BrokenLines> {
    const { served } = this;
    const { signal, clone } = served.run;
    const { searchBrokenLines } = await import('../../proof/search.ts');
    const stop = AbortSignal.timeout(Math.max(limitMs, 0));
    const request = { tree: commit, base, checks, stop, known: served.knownRuns, trees: clone.trees };
    return served
      .inCleanTree(commit, { signal: AbortSignal.any([signal, stop]) }, (tree) =>
        searchBrokenLines(tree.checkout(signal), request),
      )
      .catch((error: unknown) =>
        stop.aborted && !signal.aborted ? { search: 'partial', tried: 0 } : Promise.reject(error),
      );
  }
}
