import type { Context, Draft } from '../core/draft.ts';
import { branchMoved, type RefUpdate } from '../git/ref-update.ts';
import type { Repo } from '../git/repo.ts';
import type { ReadFiles } from './buckets.ts';
import { type Files, type NewCommit, writeCommits } from './commit.ts';
import { StoredHistory } from './history.ts';
import { KnownFiles } from './known-files.ts';
import type { Snapshot } from './snapshot.ts';
import { draftOf } from './store.ts';

/**
 * The commits for one push, each on the one before. They are kept in memory until an id is needed, so that one process
 * writes them all.
 */
export class Chain {
  /** The branches that move with the commits. */
  readonly refs = new Map<string, RefUpdate>();
  /** What went wrong in writing them, short of a failure. */
  readonly warnings: string[] = [];
  /** The head that the chain starts on, and then each commit that has been written. */
  private readonly ids: string[];
  private readonly unwritten: NewCommit[] = [];
  /** Every file that the commits have changed. It is replaced with each one, so earlier readers keep their view. */
  private changed: Files = new Map();

  /** `wanted` are files that come along with the first read, which saves a process for each. */
  constructor(
    private readonly repo: Repo,
    public state: Snapshot,
    private readonly wanted: string[],
    private readonly atHead = new KnownFiles(repo.git, state.revision),
  ) {
    this.ids = [state.revision];
  }

  get length(): number {
    return this.ids.length - 1 + this.unwritten.length;
  }

  /** The id of the commit at a position. Position 0 is the head that the chain starts on. */
  revision(position = this.length): string {
    if (position >= this.ids.length) {
      this.ids.push(...writeCommits(this.repo, this.ids.slice(-1), this.unwritten, this.warnings));
      this.unwritten.length = 0;
    }
    return this.ids[position] as string;
  }

  /** The history as the commits so far leave it. */
  history(): StoredHistory {
    const { changed } = this;
    const read: ReadFiles = (paths) => {
      const texts = this.atHead.read([...paths, ...this.wanted]);
      return paths.map((path, index) => (changed.has(path) ? changed.get(path) : texts[index]));
    };
    return new StoredHistory(read);
  }

  /** A draft of the state as the commits so far leave it. Few rules read its revision, so that is found on demand. */
  draft(history: StoredHistory, context: Context): Draft {
    const position = this.length;
    const tx = draftOf(this.state, history, context);
    return Object.defineProperty(tx, 'revision', { get: () => this.revision(position) });
  }

  /** Adds a commit, unless one of its branches will not be at its `from` after the commits before it. */
  add(commit: NewCommit, state: Omit<Snapshot, 'revision'>, refs: RefUpdate[] = []) {
    const joined = refs.map((update) => {
      const earlier = this.refs.get(update.ref);
      if (!earlier) return update;
      const fits = update.from === undefined || [update.from ?? undefined, update.to].includes(earlier.to);
      if (!fits) throw branchMoved(update.ref, earlier.to);
      return { ...update, from: earlier.from };
    });
    for (const update of joined) this.refs.set(update.ref, update);
    this.unwritten.push(commit);
    this.changed = new Map([...this.changed, ...commit.files]);
    this.state = { ...state, revision: this.state.revision };
  }

  /** What is known of the files at the last commit. */
  files(): KnownFiles {
    return this.atHead.after(this.revision(), this.changed);
  }
}
