import type { LoopxError } from '../../core/errors.ts';
import { type Access, isLogin, loginsIn, mayAnswer, sameLogin } from '../../core/gate/authority.ts';
import { unique } from '../../core/model.ts';
import type { Notice } from '../../core/wait/notices.ts';
import type { GitHub } from '../api/api.ts';
import { postersOf } from '../comments/markers.ts';
import type { GitHubWrite } from './plan.ts';
import { type SyncFailure, type SyncState, survivable } from './state.ts';

const TRIES = 2;

/** Makes one sync's writes to one repository, and remembers how each went. */
export class Publisher {
  /** What was written or, in a dry run, would be. */
  readonly done: GitHubWrite[] = [];
  /** Why steps failed, by key. */
  readonly failures = new Map<string, LoopxError>();
  /** The issues that this sync opened. */
  readonly opened: number[] = [];
  private readonly failed: GitHubWrite[] = [];
  private readonly roles = new Map<string, Access>();
  private user?: { login?: string };

  constructor(
    private readonly run: SyncState,
    readonly github: GitHub,
  ) {}

  readonly roleOf = async (login: string): Promise<Access> => {
    this.roles.set(login, this.roles.get(login) ?? (await this.github.role(login)));
    return this.roles.get(login) as Access;
  };

  /** The token's user. A workflow or an app has none. */
  private async self(): Promise<string | undefined> {
    this.user ??= { login: await this.github.user() };
    return this.user.login;
  }

  /** The people to mention: those named in the authority, and those set up who may answer; else the owner, if they may. */
  async audience({ gate }: Notice): Promise<string[]> {
    const authority = gate?.authority ?? ['write'];
    const entitled = loginsIn(authority);
    const add = async (login: string) => {
      if (isLogin(login) && mayAnswer(authority, login, await this.roleOf(login))) entitled.push(login);
    };
    for (const login of this.run.tx.state.settings.github?.notify ?? []) await add(login);
    if (entitled.length === 0) await add(this.github.name.split('/')[0] ?? '');
    const self = (await this.self()) ?? '';
    return entitled.filter(
      (login, index) => !sameLogin(login, self) && entitled.findIndex((each) => sameLogin(each, login)) === index,
    );
  }

  /** A write that GitHub confirmed is never made again, since lists may lag behind it. One that failed gets a second try. */
  readonly spent = (step: GitHubWrite): boolean => {
    const again = (each: GitHubWrite) => each.key === step.key && each.thread === step.thread;
    const isEdit = step.action === 'edit_comment' || step.action === 'edit_issue';
    const made = this.done.some((each) => again(each) && (!isEdit || JSON.stringify(each) === JSON.stringify(step)));
    return made || this.failed.filter(again).length >= TRIES;
  };

  /** Why the steps that are still needed failed. One whose answer was lost, but which happened, is not among them. */
  problemsAmong(needed: GitHubWrite[]): SyncFailure[] {
    return needed.flatMap(({ key, thread, what }) => {
      const failure = this.failures.get(key);
      return failure ? { thread, code: failure.code, message: `${what}: ${failure.message}` } : [];
    });
  }

  /** Returns whether anything was left to try. */
  async carryOut(needed: GitHubWrite[]): Promise<boolean> {
    const steps = needed.filter((step) => !this.spent(step));
    for (const step of steps) {
      try {
        if (!this.run.dry) await this.write(step);
        this.done.push(step);
        this.failures.delete(step.key);
      } catch (error) {
        this.failures.set(step.key, survivable(error));
        this.failed.push(step);
      }
    }
    return steps.length > 0;
  }

  private async write(step: GitHubWrite) {
    const { github } = this;
    switch (step.action) {
      case 'comment':
        await this.trust(await this.self());
        return this.trust((await github.createComment(step.thread, step.body)).author);
      case 'open_issue': {
        await this.trust(await this.self());
        const issue = await github.createIssue(step.title, step.body);
        this.opened.push(issue.number);
        return this.trust(issue.author);
      }
      case 'edit_comment':
        return github.editComment(step.comment, step.body);
      case 'delete_comment':
        return github.deleteComment(step.comment);
      case 'edit_issue':
        return github.editIssue(step.thread, { body: step.body, state: step.state });
      case 'set_status':
        return github.setStatus(step.commit, step.status);
    }
  }

  /** Lists whoever posts, or the next sync would not know these comments for ours. An app's login shows only afterwards. */
  private async trust(login: string | undefined) {
    if (!login) return;
    await this.run.apply('github sync', (tx) => {
      const { github = { notify: [], posters: [], answers: 'any' as const } } = tx.state.settings;
      if (postersOf(github.posters).some((poster) => sameLogin(poster, login))) return {};
      tx.state.settings.github = { ...github, posters: unique([...postersOf(github.posters), login]) };
      tx.emit(undefined, 'poster_listed', { login });
      return {};
    });
  }
}
