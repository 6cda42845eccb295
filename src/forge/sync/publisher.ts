import type { LoopxError } from '../../core/errors.ts';
import { type Access, isLogin, loginsIn, mayAnswer, sameLogin } from '../../core/gate/authority.ts';
import { unique } from '../../core/model.ts';
import type { Notice } from '../../core/wait/notices.ts';
import { postersOf } from '../comments/markers.ts';
import type { Threads } from '../comments/threads.ts';
import type { Comment, MergeOutcome } from '../port/model.ts';
import type { Repository } from '../port/repository.ts';
import type { ForgeWrite } from './plan.ts';
import type { PostingLog } from './posting-log.ts';
import { rethrowIfFatal, type SyncFailure, type SyncState } from './state.ts';

const TRIES = 2;

/** Makes one sync's writes to one repository, and remembers how each went. */
export class Publisher {
  /** What was written or, in a dry run, would be. */
  readonly done: ForgeWrite[] = [];
  /** Why steps failed, by key. */
  readonly failures = new Map<string, LoopxError>();
  /** The issues and comments that this sync made, or heard that another has made. Lists may not show them yet. */
  readonly newlyCreated = { issues: [] as number[], comments: [] as Pick<Comment, 'id' | 'thread'>[] };
  /** How each merge went, by key. */
  readonly merges = new Map<string, MergeOutcome>();
  /** The reply to each comment whose commands this sync has taken, by `ref`. */
  readonly replies = new Map<string, string[]>();
  private readonly failed: ForgeWrite[] = [];
  private readonly access = new Map<string, Access | undefined>();

  constructor(
    private readonly run: SyncState,
    readonly repository: Repository,
    private readonly log: PostingLog,
    /** What is posted here must not quote the state. */
    readonly hidesState = false,
  ) {}

  private async accessOf(login: string): Promise<Access | undefined> {
    if (!this.access.has(login)) this.access.set(login, await this.repository.access(login));
    return this.access.get(login);
  }

  readonly roleOf = async (login: string): Promise<Access> => (await this.accessOf(login)) ?? 'read';

  /** Those who may answer and can see the repository, of the named and the set up. If there are none, the owner. */
  async audience({ gate }: Notice): Promise<string[]> {
    const authority = gate?.authority ?? ['write'];
    const entitled: string[] = [];
    const add = async (login: string) => {
      const access = isLogin(login) && (await this.accessOf(login));
      if (access && mayAnswer(authority, login, access)) entitled.push(login);
    };
    for (const login of [...loginsIn(authority), ...(this.run.settings?.notify ?? [])]) await add(login);
    if (entitled.length === 0) await add(this.repository.owner);
    const self = (await this.repository.user()) ?? '';
    return entitled.filter(
      (login, index) => !sameLogin(login, self) && entitled.findIndex((each) => sameLogin(each, login)) === index,
    );
  }

  /** A write that the forge confirmed is never made again, since lists may lag behind it. One that failed gets a second try. */
  readonly isDoneOrOutOfTries = (step: ForgeWrite): boolean => {
    const again = (each: ForgeWrite) => each.key === step.key && each.thread === step.thread;
    const isEdit = step.action === 'edit_comment' || step.action === 'edit_issue';
    const made = this.done.some((each) => again(each) && (!isEdit || JSON.stringify(each) === JSON.stringify(step)));
    return made || this.failed.filter(again).length >= TRIES;
  };

  /** Why the steps that are still needed failed. One whose answer was lost, but which happened, is not among them. */
  problemsAmong(needed: ForgeWrite[]): SyncFailure[] {
    return needed.flatMap(({ key, thread, what }) => {
      const failure = this.failures.get(key);
      return failure ? { thread, code: failure.code, message: `${what}: ${failure.message}` } : [];
    });
  }

  /** Returns whether anything was left to try. */
  async carryOut(needed: ForgeWrite[], world: Threads): Promise<boolean> {
    const steps = needed.filter((step) => !this.isDoneOrOutOfTries(step));
    for (const step of steps) {
      try {
        if (!this.run.dry && (step.action === 'comment' || step.action === 'open_issue')) {
          // The next look shows what is still needed.
          if ((await this.log.takeTurn()) === 'outdated') break;
          if (await this.isPostedAlready(step, world)) continue;
        }
        if (!this.run.dry) await this.write(step);
        this.done.push(step);
        this.failures.delete(step.key);
      } catch (error) {
        this.failures.set(step.key, rethrowIfFatal(error));
        this.failed.push(step);
      }
    }
    return steps.length > 0;
  }

  private logKey({ key }: ForgeWrite) {
    return `${this.repository.name.toLowerCase()} ${key}`;
  }

  /** Whether another sync has made this post, unseen by this one's look. */
  private async isPostedAlready(step: ForgeWrite, world: Threads): Promise<boolean> {
    const id = this.log.posted(this.logKey(step));
    const { issues, comments } = this.newlyCreated;
    if (!id) return false;
    if (step.action === 'open_issue') return !world.threads.has(id) && !issues.includes(id) && issues.push(id) > 0;
    const isSeen = world.hasComment(id) || comments.some((comment) => comment.id === id);
    const comment = isSeen ? undefined : await this.repository.comment(id);
    if (comment) comments.push(comment);
    return !!comment;
  }

  private async write(step: ForgeWrite) {
    const { repository } = this;
    switch (step.action) {
      case 'comment': {
        await this.recordPoster(await repository.user());
        const comment = await repository.createComment(step.thread, step.body);
        this.newlyCreated.comments.push(comment);
        this.log.notePost(this.logKey(step), comment.id);
        return this.recordPoster(comment.author);
      }
      case 'open_issue': {
        await this.recordPoster(await repository.user());
        const issue = await repository.createIssue(step.title, step.body);
        this.newlyCreated.issues.push(issue.number);
        this.log.notePost(this.logKey(step), issue.number);
        return this.recordPoster(issue.author);
      }
      case 'remove_label':
        return repository.removeLabel(step.thread, step.label);
      case 'merge':
        return void this.merges.set(step.key, await repository.merge(step.thread, step.commit));
      case 'edit_comment':
        return repository.editComment(step.comment, step.body);
      case 'delete_comment':
        return repository.deleteComment(step.comment);
      case 'edit_issue':
        return repository.editIssue(step.thread, { body: step.body, state: step.state });
      case 'set_status':
        return repository.setStatus(step.commit, step.status);
    }
  }

  /** Lists whoever posts, or the next sync would not know these comments for ours. An app's login shows only afterwards. */
  private async recordPoster(login: string | undefined) {
    if (!login) return;
    await this.run.apply('sync', (tx) => {
      const { settings } = tx.state;
      const old = settings[this.run.forge] ?? { notify: [], posters: [], answers: 'any' };
      if (postersOf(old.posters).some((poster) => sameLogin(poster, login))) return {};
      Object.assign(settings, { [this.run.forge]: { ...old, posters: unique([...postersOf(old.posters), login]) } });
      tx.emit(undefined, 'poster_listed', { login });
      return {};
    });
  }
}
