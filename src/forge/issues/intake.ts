/** Makes Goals of issues, and pauses and resumes them as their issues are closed, reopened, labelled and unlabelled. */
import type { Session } from '../../app/session/session.ts';
import type { Draft } from '../../core/draft.ts';
import { resumeGoal } from '../../core/goal/status.ts';
import type { GoalState } from '../../core/model.ts';
import type { IssueRequest } from '../../core/pull/issue.ts';
import { isPausedByIssue, issueId, pauseForIssue, resumeForIssue, startIssueGoal } from '../../core/pull/issue.ts';
import { idTaken } from '../../core/todo/find.ts';
import { code } from '../../render/markdown.ts';
import { decline } from '../comments/answers.ts';
import { requireValidCommand } from '../comments/commands.ts';
import type { Thread, Threads } from '../comments/threads.ts';
import type { Issue, IssueEvent } from '../port/model.ts';
import type { DefaultConfig } from '../sync/default-config.ts';
import { type ForgeWrite, postOnce } from '../sync/plan.ts';
import type { Publisher } from '../sync/publisher.ts';
import type { Handler } from '../sync/respond.ts';
import type { SyncState } from '../sync/state.ts';
import { REFUSALS, type Refusal, readRequest } from './request.ts';
import { readSubIssues, type SubIssueNews } from './sub-issues.ts';
import { hasLabel, isStrangersTextEditedSince, isWriter, labelEvent, unlabelledAfter } from './trust.ts';
import { hasGoal, type IssueGoal, type IssueWatch, issueGoals } from './watch.ts';

const inGoal = (id: string, rule: (tx: Draft, g: GoalState) => void) => (tx: Draft) => {
  const g = tx.state.goals.get(id);
  if (g && g.goal.status !== 'closed') rule(tx, g);
  return {};
};

/** On a locked issue no command gets a reply, so one would seem to be waiting for ever. */
const hasStartCommand = (world: Threads, { comments, locked }: Thread) =>
  !locked && world.unanswered(comments).some(({ commands }) => commands.some(({ verb }) => verb === 'start'));

export class Intake {
  /** By the parent's number. They are read once in a sync. */
  private readonly subIssues = new Map<number, SubIssueNews>();

  constructor(
    private readonly run: SyncState,
    private readonly publisher: Publisher,
    private readonly watch: IssueWatch,
    private readonly defaultConfig: DefaultConfig,
  ) {}

  /** Brings the state in line with the issues that were read, and returns what to tell people. */
  async updateGoalsFromIssues(world: Threads): Promise<ForgeWrite[]> {
    const { run, watch } = this;
    const steps: ForgeWrite[] = [];
    const attend = async (number: number, work: () => Promise<ForgeWrite[]>) => {
      const thread = world.threads.get(number);
      // A `/loopx start` on the issue is handled as a command, and then the label does not matter.
      if (thread && hasStartCommand(world, thread)) return;
      steps.push(...((await run.recordingFailure(number, work)) ?? []));
    };
    for (const { number } of watch.candidates) await attend(number, () => this.takeLabelled(world, number));
    for (const g of issueGoals(run.tx)) {
      const { issue, status } = g.goal;
      if (status !== 'closed' && world.knows(issue)) await attend(issue, () => this.followIssue(world, g));
    }
    return steps;
  }

  private asPerson(id: string): Session {
    return this.run.session.with({ actor: { kind: 'person', id, confirmed: true } });
  }

  /** The issue as it is now, if it is open and has the label. A list may be out of date. */
  private async stillLabelled(number: number): Promise<Issue | undefined> {
    const issue = await this.publisher.repository.issue(number);
    return issue?.open && hasLabel(issue, this.watch.label ?? '') ? issue : undefined;
  }

  private async takeLabelled(world: Threads, number: number): Promise<ForgeWrite[]> {
    const thread = world.threads.get(number);
    const issue = thread && !hasGoal(this.run.tx, number) && (await this.stillLabelled(number));
    const event = issue && labelEvent(await this.publisher.repository.events(number), this.watch.label ?? '');
    if (!thread || !issue || !event) return [];
    const isAllowed = await isWriter(this.publisher, event);
    const request = isAllowed ? await this.requestOf({ ...thread, issue }, event.at) : 'stranger';
    if (typeof request === 'string') return this.refuse(world, thread, request, event);
    await this.start(this.asPerson(event.author), issue, request);
    return [];
  }

  private async requestOf(thread: Thread & { issue: Issue }, askedAt: string) {
    const loaded = await this.defaultConfig();
    return readRequest(this.publisher, thread, { askedAt, loaded, posters: this.run.posters });
  }

  /** The Goal and its first Todos are one commit, so that no runner finds it half made. */
  private async start(session: Session, issue: Issue, request: IssueRequest, reply?: string) {
    const subIssues = await this.subIssuesOf(issue);
    const rule = (tx: Draft) => {
      startIssueGoal(tx, request);
      return { ...inGoal(issueId(issue.number), subIssues.record)(tx), reply };
    };
    await this.run.apply('start', rule, session.withPinnedConfig(await this.defaultConfig()));
  }

  private async subIssuesOf(issue: Issue): Promise<SubIssueNews> {
    const { tx } = this.run;
    const g = tx.state.goals.get(issueId(issue.number));
    const isKnown = (id: string) => tx.state.goals.has(id) || (!!g && idTaken(tx, g, id));
    const news =
      this.subIssues.get(issue.number) ?? (await readSubIssues(this.publisher, issue, this.watch.label ?? '', isKnown));
    this.subIssues.set(issue.number, news);
    return news;
  }

  /** One reply. Then the label is taken off, unless it is the config that has to change. */
  private refuse(world: Threads, thread: Thread, refusal: Refusal, event: IssueEvent): ForgeWrite[] {
    const { number } = thread;
    const label = this.watch.label ?? '';
    const waits = refusal === 'budget' || refusal === 'checks';
    const next = waits
      ? 'It starts once that is mended.'
      : `To start it, someone with write access adds the label ${code(label)} again, or comments \`/loopx start\`.`;
    // Whoever may not start work gets one reply, however often they try.
    const key = `refused ${refusal}${refusal === 'stranger' || waits ? '' : ` ${event.id}`}`;
    const reply = postOnce(
      world,
      thread,
      key,
      `No work starts here, because ${REFUSALS[refusal]}. ${next}`,
      'Decline work',
    );
    if (reply.length || waits) return reply;
    return [{ action: 'remove_label', key: `unlabel ${number}`, what: `Unlabel #${number}`, thread: number, label }];
  }

  private async followIssue(world: Threads, g: IssueGoal): Promise<ForgeWrite[]> {
    const { run, publisher, watch } = this;
    const { id, issue: number, status } = g.goal;
    const thread = world.threads.get(number);
    if (isPausedByIssue(g)) {
      const events =
        watch.labelled.has(number) && (await this.stillLabelled(number)) && (await publisher.repository.events(number));
      const event = events && labelEvent(events, watch.label ?? '', { orReopening: true });
      if (!thread || !event) return [];
      if (!(await isWriter(publisher, event))) return this.refuse(world, thread, 'stranger', event);
      await run.apply('resume', inGoal(id, resumeForIssue), this.asPerson(event.author));
    } else if (status === 'active' && !watch.labelled.has(number) && (await this.pauseIfIssueWithdrawn(g))) return [];
    if (!thread?.issue || !thread.open) return [];
    const { record, leftOut } = await this.subIssuesOf(thread.issue);
    await run.apply('sync', inGoal(id, record));
    return leftOut.flatMap((sub) => {
      const body = `Sub-issue #${sub} is left out, because whoever wrote or attached it has no write access. To add it, someone with write access reads it, and gives it the label ${code(watch.label ?? '')}.`;
      return postOnce(world, thread, `left-out ${sub}`, body, `Say that #${sub} is left out`);
    });
  }

  /** Returns whether the issue is closed, unlabelled or gone. */
  private async pauseIfIssueWithdrawn({ goal: { id, issue: number } }: IssueGoal): Promise<boolean> {
    const { run, watch } = this;
    const issue = await this.publisher.repository.issue(number);
    if (issue?.open && (!watch.label || hasLabel(issue, watch.label))) return false;
    const what = !issue ? 'was deleted or transferred' : issue.open ? 'has lost its label' : 'is closed';
    // For an issue that is gone, the operation id makes this pause happen only once, so that a person can resume the
    // Goal.
    const op_id = issue ? undefined : `${run.forge}-issue-${number}-gone`;
    const pause = inGoal(id, (tx, g) => pauseForIssue(tx, g, what));
    if (!op_id || !run.receipt(op_id)) await run.apply('pause', pause, run.session.with({ op_id }));
    return true;
  }

  /** `/loopx start`. It also refuses a `/loopx todo` that would quote a text which the writer has not seen. */
  readonly command: Handler = async (session, request, command) => {
    const { run, publisher, watch } = this;
    const { thread, comment } = request;
    const issue = thread.pull ? undefined : thread.issue;
    if (command.verb !== 'start' && !(command.verb === 'todo' && issue)) return undefined;
    requireValidCommand(request, command);
    if (!issue) throw decline('`/loopx start` works on an issue. Here, use `/loopx fix TEXT` or `/loopx todo TEXT`.');
    const refused = (refusal: Refusal) => decline(`No work starts here, because ${REFUSALS[refusal]}.`);
    if (command.verb === 'todo') {
      const isQuoted = !request.world.goalOf(thread) && !hasGoal(run.tx, issue.number);
      if (isQuoted && (await isStrangersTextEditedSince(publisher, issue, comment.at))) throw refused('edited');
      return undefined;
    }
    const { label } = watch;
    const id = issueId(issue.number);
    const g = run.tx.state.goals.get(id);
    const holder = run.openGoals.find((each) => [...each.todos.values()].some((todo) => todo.issue === issue.number));
    if (!label)
      throw decline(`Issues do not become Goals here yet. Run ${code(`loopx ${run.forge} setup --label NAME`)} first.`);
    if (!issue.open) throw decline('This issue is closed. Reopen it first.');
    if (request.world.goalOf(thread)) throw decline('This issue is where a Goal asks its questions already.');
    if (holder) throw decline(`This issue is a Todo of Goal ${code(holder.goal.id)} already.`);
    if (g ? g.goal.issue !== issue.number : hasGoal(run.tx, issue.number))
      throw decline(`The id ${code(id)} is taken.`);
    if (g?.goal.status === 'closed') throw decline(`Goal ${code(id)} is closed. For more work, open another issue.`);
    if (
      g &&
      !hasLabel(issue, label) &&
      unlabelledAfter(await publisher.repository.events(issue.number), label, comment.at)
    )
      throw decline('The label was taken off after that comment. To go on, ask again.');
    const asked = g ? undefined : await this.requestOf({ ...thread, issue }, comment.at);
    if (typeof asked === 'string') throw refused(asked);

    // The label comes first, since a Goal whose issue lacks it is paused.
    if (!run.dry && !hasLabel(issue, label)) await publisher.repository.addLabel(issue.number, label);
    const reply = asked
      ? `Goal ${code(id)} has started, with a budget of $${asked.budget_usd}.`
      : `Goal ${code(id)} is active.`;
    if (asked) await this.start(session, issue, asked, reply);
    else await run.apply('start', (tx) => ({ ...inGoal(id, resumeGoal)(tx), reply }), session);
    return reply;
  };
}
