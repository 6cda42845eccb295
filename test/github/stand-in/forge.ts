import { BareRepository, type MergeMethod } from './git.ts';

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
  stack?: { base: { ref: string; sha: string } };
  mergeCommit?: string;
  /** Overrides what git says; `null` is "still computing". */
  mergeable?: boolean | null;
  /** The head and base for which mergeability has been computed. The first request after a change only starts that. */
  computedFor?: string;
  queued?: boolean;
  reviews: Review[];
}

export interface Review {
  id: number;
  author: string;
  state: string;
  commit: string;
  body: string;
  remarks: Remark[];
  at: string;
  edited?: string;
}

export interface IssueEvent {
  id: number;
  event: string;
  actor: string;
  at: string;
  label?: string;
  commit?: string;
  subIssue?: number;
}

/** A run of Actions. `result` is a conclusion, or a status such as `queued`. Its jobs are check runs too. */
export interface WorkflowRun {
  id: number;
  sha: string;
  name: string;
  path: string;
  event: string;
  branch?: string;
  result: string;
  at: string;
  jobs: { id: number; name: string; result: string; log?: string }[];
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
  updated: string;
  /** When its body was last edited. */
  edited?: string;
  events: IssueEvent[];
  parent?: number;
  blockedBy: number[];
  /** It was deleted, or transferred to this issue of another repository. */
  gone?: 'deleted' | { to: Forge; number: number };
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
  name: string;
  /** Names from before a rename or a transfer, which redirect. */
  readonly formerNames: string[] = [];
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
  /** The role that each custom role builds on. It is `write` unless set. */
  readonly baseRoles: Record<string, string> = {};
  readonly threads: Thread[] = [];
  readonly comments: Comment[] = [];
  readonly runs: { id: number; sha: string; name: string; result: string; at: string; remarks: Remark[] }[] = [];
  readonly workflowRuns: WorkflowRun[] = [];
  readonly statuses: { sha: string; context: string; state: string; at: string; description?: string }[] = [];
  readonly dispatches: { workflow: string; ref: string }[] = [];
  /** File name to state. */
  readonly workflows: Record<string, string> = { 'loopx.yml': 'active' };
  hasIssues = true;
  isPrivate = true;
  hasMergeQueue = false;
  /** The ways to merge that the repository's settings allow. */
  mergeMethods: MergeMethod[] = ['squash'];
  /** Why the repository's rules refuse every merge, if they do. */
  mergeRefusal?: string;
  /** While set, lists of issues and comments show the repository as it was. */
  lagging?: { serial: number; threads: Thread[] };
  serial = 1000;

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
      if (pull.mergeCommit) this.record(number, 'merged', 'maintainer', { commit: base });
      if (pull.mergeCommit || !tip) this.close(number);
    }
    return pull;
  }

  /** Its author applies `labels`, as an issue template does for anybody. */
  openIssue({
    title = 'An issue',
    body = '',
    author = 'maintainer',
    labels = [] as string[],
    parent = undefined as number | undefined,
    blockedBy = [] as number[],
  } = {}): number {
    const number = this.threads.length + 1;
    const fresh = { labels: [], events: [], locked: false, touched: ++this.serial, updated: this.time() };
    this.threads.push({ number, title, body, author, blockedBy, ...fresh });
    if (parent) this.attach(number, parent);
    for (const label of labels) this.label(number, label, author);
    return number;
  }

  /** Makes an issue a sub-issue. The triage role is enough for that. */
  attach(number: number, parent: number, actor = 'maintainer'): void {
    this.thread(number).parent = parent;
    this.record(parent, 'sub_issue_added', actor, { subIssue: number });
  }

  private record(number: number, event: string, actor: string, facts: Partial<IssueEvent> = {}): void {
    const thread = Object.assign(this.thread(number), { touched: ++this.serial, updated: this.time() });
    thread.events.push({ id: this.serial, event, actor, at: this.time(), ...facts });
  }

  label(number: number, label: string, actor = 'maintainer'): void {
    if (this.thread(number).labels.includes(label)) return;
    this.thread(number).labels.push(label);
    this.record(number, 'labeled', actor, { label });
  }

  unlabel(number: number, label: string, actor = 'maintainer'): void {
    const thread = this.thread(number);
    thread.labels = thread.labels.filter((each) => each.toLowerCase() !== label.toLowerCase());
    this.record(number, 'unlabeled', actor, { label });
  }

  /** A new title leaves an event. A new body leaves none. */
  editIssue(number: number, { title, body }: { title?: string; body?: string }): void {
    const thread = this.thread(number);
    if (body !== undefined) Object.assign(thread, { body, edited: this.time(), updated: this.time() });
    if (title === undefined) return;
    thread.title = title;
    this.record(number, 'renamed', thread.author);
  }

  transferIssue(number: number, to: Forge): void {
    const { title, body, author, labels } = this.thread(number);
    this.thread(number).gone = { to, number: to.openIssue({ title, body, author, labels }) };
  }

  transferRepository(name: string): void {
    this.formerNames.push(this.name);
    this.name = name;
  }

  /** Freezes the lists of issues and comments, until `lagging` is unset. Single records stay up to date. */
  lag(): void {
    this.lagging = { serial: this.serial, threads: structuredClone(this.threads) };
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

  close(number: number, actor = 'maintainer'): void {
    this.thread(number).closed = this.time();
    this.record(number, 'closed', actor);
  }

  reopen(number: number, actor = 'maintainer'): void {
    this.thread(number).closed = undefined;
    this.record(number, 'reopened', actor);
  }

  /** The merge button. Returns the new commit on the base branch. On the default branch, it closes the issues that the PR says it does. */
  merge(number: number, method: MergeMethod = 'squash'): string {
    const pull = this.pull(number);
    const { title, body } = this.thread(number);
    const message = method === 'merge' ? `Merge pull request #${number}` : `${title} (#${number})`;
    const commit = this.repository?.merge(pull.base, pull.head, method, message) ?? String(number).padStart(40, 'e');
    this.merged(number, commit);
    const closing =
      pull.base === this.defaultBranch ? body.matchAll(/\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):? +#(\d+)/gi) : [];
    for (const [, issue] of closing) if (this.threads[Number(issue) - 1]) this.close(Number(issue));
    return commit;
  }

  /** Shows a pull request as merged by this commit. */
  merged(number: number, commit: string): void {
    const { pull } = this.thread(number);
    if (pull) pull.mergeCommit = commit;
    if (pull?.queued) this.dequeue(number);
    this.record(number, 'merged', 'maintainer', { commit });
    this.close(number);
  }

  enqueue(number: number, actor = 'maintainer'): void {
    this.pull(number).queued = true;
    this.record(number, 'added_to_merge_queue', actor);
  }

  dequeue(number: number, actor = 'github-merge-queue[bot]'): void {
    this.pull(number).queued = false;
    this.record(number, 'removed_from_merge_queue', actor);
  }

  comment(thread: number, author: string, body: string): Comment {
    const comment = { id: ++this.serial, thread, author, body, created: this.time(), updated: this.time() };
    Object.assign(this.thread(thread), { touched: comment.id, updated: comment.created });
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

  review(number: number, author: string, state: string, body = '', remarks: Remark[] = []): Review {
    const pull = this.pull(number);
    const review = { id: ++this.serial, author, state, commit: pull.head, body, remarks, at: this.time() };
    pull.reviews.push(review);
    return review;
  }

  /** Adds a run of a workflow on a commit, or on a pull request's head. Jobs that are not listed do not exist yet. */
  run(
    target: number | string,
    name: string,
    result: string,
    {
      jobs = [],
      ...rest
    }: Partial<Omit<WorkflowRun, 'jobs'>> & { jobs?: Omit<WorkflowRun['jobs'][number], 'id'>[] } = {},
  ): WorkflowRun {
    const sha = typeof target === 'number' ? this.pull(target).head : target;
    const usual = { path: `.github/workflows/${name}.yml`, event: 'pull_request', at: this.time() };
    const numbered = jobs.map((job) => ({ ...job, id: ++this.serial }));
    const run = { id: ++this.serial, sha, name, result, ...usual, ...rest, jobs: numbered };
    this.workflowRuns.push(run);
    return run;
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
      at: this.time(),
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
