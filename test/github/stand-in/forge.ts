import { BareRepository } from './git.ts';

export const BOT = 'github-actions[bot]';

export interface Comment {
  id: number;
  thread: number;
  author: string;
  body: string;
  created: string;
  updated: string;
}

export interface Remark {
  path: string;
  line: number;
  text: string;
  level?: string;
}

export interface Pull {
  branch: string;
  base: string;
  head: string;
  fork: boolean;
  draft: boolean;
  mergeCommit?: string;
  /** Overrides what git says; `null` is "still computing". */
  mergeable?: boolean | null;
  reviews: { id: number; author: string; state: string; commit: string; body: string; remarks: Remark[] }[];
}

export interface Thread {
  number: number;
  title: string;
  body: string;
  author: string;
  labels: string[];
  locked: boolean;
  closed?: string;
  /** Orders threads by their last change. */
  touched: number;
  pull?: Pull;
}

export interface ForgeOptions {
  /** A bare repository. Pull requests then follow its branches, and merging one makes a real commit. */
  remote?: string;
  name?: string;
  defaultBranch?: string;
  now?: () => Date;
}

/** What one repository on GitHub holds, and what people and CI do to it. The server shows it over HTTP. */
export class Forge {
  readonly name: string;
  readonly defaultBranch: string;
  readonly repository?: BareRepository;
  now: () => Date;
  /** Login to `role_name`. Anyone else is a stranger. */
  readonly roles: Record<string, string> = {
    owner: 'admin',
    maintainer: 'maintain',
    writer: 'write',
    triager: 'triage',
  };
  readonly threads: Thread[] = [];
  readonly comments: Comment[] = [];
  readonly runs: { id: number; sha: string; name: string; result: string; at: string; remarks: Remark[] }[] = [];
  readonly statuses: { sha: string; context: string; state: string; description?: string }[] = [];
  readonly dispatches: { workflow: string; ref: string }[] = [];
  /** File name to state. */
  readonly workflows: Record<string, string> = { 'loopx.yml': 'active' };
  hasIssues = true;
  private serial = 1000;

  constructor(options: ForgeOptions = {}) {
    this.name = options.name ?? 'example/project';
    this.defaultBranch = options.defaultBranch ?? 'main';
    this.now = options.now ?? (() => new Date());
    this.repository = options.remote ? new BareRepository(options.remote) : undefined;
  }

  /** GitHub's times are whole seconds. */
  time(offsetSeconds = 0): string {
    return new Date(this.now().getTime() + offsetSeconds * 1000).toISOString().replace(/\.\d+/, '');
  }

  thread(number: number): Thread {
    const thread = this.threads[number - 1];
    if (!thread) throw new Error(`there is no #${number}`);
    return thread;
  }

  /** A pull request as it is now: open ones follow their branch, and count as merged once their base contains it. */
  pull(number: number): Pull {
    const thread = this.thread(number);
    const { pull } = thread;
    if (!pull) throw new Error(`#${number} is not a pull request`);
    if (this.repository && !thread.closed) {
      const tip = pull.fork ? pull.head : this.repository.tip(pull.branch);
      const head = tip ?? pull.head;
      if (head !== pull.head) {
        pull.head = head;
        thread.touched = ++this.serial;
        this.repository.git('update-ref', `refs/pull/${number}/head`, head);
      }
      const base = this.repository.tip(pull.base);
      if (base && this.repository.contains(base, head)) pull.mergeCommit = base;
      if (pull.mergeCommit || !tip) this.close(number);
    }
    return pull;
  }

  openIssue({ title = 'An issue', body = '', author = 'maintainer', labels = [] as string[] } = {}): number {
    const number = this.threads.length + 1;
    return this.threads.push({ number, title, body, author, labels, locked: false, touched: ++this.serial });
  }

  /** For a fork's pull request, or with no remote, give `head`. */
  openPull(options: Partial<Pull> & { branch: string; title?: string; body?: string; author?: string }): number {
    const {
      branch,
      base = this.defaultBranch,
      fork = false,
      draft = false,
      title = branch,
      author = 'writer',
    } = options;
    const head = options.head ?? this.repository?.tip(branch);
    if (!head) throw new Error(`the branch ${branch} has not been pushed`);
    const number = this.openIssue({ title, author, body: options.body });
    this.thread(number).pull = { branch, base, head, fork, draft, reviews: [] };
    this.repository?.git('update-ref', `refs/pull/${number}/head`, head);
    return number;
  }

  close(number: number): void {
    Object.assign(this.thread(number), { closed: this.time(), touched: ++this.serial });
  }

  /** The merge button. Returns the new commit on the base branch. */
  merge(number: number, method: 'merge' | 'squash' = 'squash'): string {
    const pull = this.pull(number);
    const message = method === 'merge' ? `Merge pull request #${number}` : `${this.thread(number).title} (#${number})`;
    pull.mergeCommit =
      this.repository?.merge(pull.base, pull.head, method, message) ?? String(number).padStart(40, 'e');
    this.close(number);
    return pull.mergeCommit;
  }

  comment(thread: number, author: string, body: string): Comment {
    const comment = { id: ++this.serial, thread, author, body, created: this.time(), updated: this.time() };
    this.thread(thread).touched = comment.id;
    this.comments.push(comment);
    return comment;
  }

  editComment(comment: Comment, body: string): void {
    Object.assign(comment, { body, updated: this.time(1) });
  }

  deleteComment(comment: Comment): void {
    this.comments.splice(this.comments.indexOf(comment), 1);
  }

  /** The comments on a thread, or only those of one author. */
  commentsOn(thread: number, author?: string): Comment[] {
    return this.comments.filter((comment) => comment.thread === thread && (!author || comment.author === author));
  }

  review(number: number, author: string, state: string, body = '', remarks: Remark[] = []): void {
    const pull = this.pull(number);
    pull.reviews.push({ id: ++this.serial, author, state, commit: pull.head, body, remarks });
  }

  /** Reports a check run on a commit, or on a pull request's head. `result` is a conclusion, or `in_progress`. */
  check(target: number | string, name: string, result: string, remarks: Remark[] = []): void {
    const sha = typeof target === 'number' ? this.pull(target).head : target;
    const earlier = this.runs.findIndex((run) => run.sha === sha && run.name === name);
    if (earlier >= 0) this.runs.splice(earlier, 1);
    this.runs.push({ id: ++this.serial, sha, name, result, at: this.time(), remarks });
  }

  status(target: number | string, context: string, state: string, description?: string): void {
    this.statuses.push({
      sha: typeof target === 'number' ? this.pull(target).head : target,
      context,
      state,
      description,
    });
  }

  /** Whom GitHub would notify of a comment: logins mentioned outside code, other than its author. */
  notified({ body, author }: Comment): string[] {
    const prose = body.replace(/^(`{3,}).*\n[\s\S]*?\n\1$/gm, '').replace(/(?<![\\`])(`+)(?!`).*?(?<!`)\1(?!`)/g, '');
    const logins = [...prose.matchAll(/(?<!\w)@([a-z\d][\w-]*)/gi)].map((match) => match[1] as string);
    return [...new Set(logins)].filter((login) => login !== author);
  }
}
