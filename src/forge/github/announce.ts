/** A push to the state branch starts no workflow, so a write that GitHub should show asks for a run. */

import type { Session } from '../../app/session/session.ts';
import { pullNamedBy } from '../../core/condition/condition.ts';
import type { Draft } from '../../core/draft.ts';
import { LoopxError } from '../../core/errors.ts';
import { eventsOfKind, type StateEvent } from '../../core/events/events.ts';
import { WORKFLOW_FILE } from '../../core/layout.ts';
import type { GoalState, Todo } from '../../core/model.ts';
import { noticesOf, postOn } from '../../core/wait/notices.ts';
import { hasWork } from '../../core/wait/work.ts';
import { announceWork } from './agent-jobs/announce.ts';
import { codeRepository } from './connect.ts';

const hasUnpostedNotice = (tx: Draft, g: GoalState) =>
  noticesOf(g, tx.now).some(({ delivery }) => !postOn(delivery, 'github'));

const awaitsCi = (todo: Todo | undefined) => !!todo?.defer_until && pullNamedBy(todo.defer_until) !== undefined;

/** Whether an event gives a sync something to post, to take back or to read. */
function concernsGitHub(tx: Draft, g: GoalState, event: StateEvent): boolean {
  switch (event.kind) {
    case 'gate_opened':
    case 'gate_edited':
    case 'ci_read':
    case 'pull_read':
    case 'proposal_accepted':
    case 'draft_read':
      return hasUnpostedNotice(tx, g);
    case 'plan_applied':
      return hasUnpostedNotice(tx, g) || [...g.todos.values()].some(awaitsCi);
    case 'turn_ended':
    case 'quota_set':
      return noticesOf(g, tx.now).some(({ kind, delivery }) => kind === 'quota' && !postOn(delivery, 'github'));
    case 'handed_over':
      return !!g.progress.handover?.pr;
    case 'goal_paused':
    case 'goal_resumed':
      return !!g.goal.issue;
    case 'gate_answered':
    case 'gate_withdrawn':
      return !!g.gates.get(event.gate)?.delivery.posts?.some(({ channel }) => channel === 'github');
    case 'todo_added':
    case 'todo_edited':
    case 'todo_deferred':
      return awaitsCi(g.todos.get(event.todo));
    case 'todo_completed':
    case 'todo_dropped':
    case 'todo_superseded':
      return !g.goal.into && !!(tx.finished(g, event.todo)?.branch || tx.finished(g, event.todo)?.pr);
    case 'todo_submitted':
      return !g.goal.into;
    case 'handover_pull_opened':
    case 'pull_watched':
    case 'goal_closed':
      return true;
    default:
      return false;
  }
}

/** The pull requests that this process has opened and no write has recorded yet, each after the folder of its clone. */
const justOpened = new Set<string>();

const pullKey = ({ repo }: Session, number: number | string | undefined) => `${repo.commonDir} ${number}`;

/** GitHub starts the workflow when a pull request opens, unless a workflow's own token opened it. */
export function noteOpenedPull(session: Session, number: number) {
  if (!session.options.env.GITHUB_ACTIONS) justOpened.add(pullKey(session, number));
}

/**
 * Whether an event only records a pull request for which GitHub starts a sync anyway. That sync may read the state
 * too early, so a piece of work that no other can follow now still asks for one.
 */
function isCoveredByOpening(session: Session, tx: Draft, g: GoalState, event: StateEvent): boolean {
  const isOffer = event.kind === 'todo_submitted' || event.kind === 'todo_completed';
  const offered = isOffer ? (g.todos.get(event.todo) ?? tx.finished(g, event.todo)) : undefined;
  const number = event.kind === 'pull_watched' ? event.pr : offered?.pr;
  return justOpened.has(pullKey(session, number)) && hasWork(g, tx.now);
}

/** Asks the workflow to look now. Returns a warning if it could not be asked. */
export async function wakeWorkflow(session: Session): Promise<string[]> {
  try {
    const github = await codeRepository(session);
    await github.dispatch(WORKFLOW_FILE, await github.defaultBranch());
    return [];
  } catch (error) {
    if (!(error instanceof LoopxError)) throw error;
    const why =
      error.facts.status === 404 ? `GitHub does not show ${WORKFLOW_FILE} on the default branch.` : error.message;
    return [
      `The write stands, but the workflow could not be started, so delivery waits for its schedule or for \`loopx github sync\`. ${why}`,
    ];
  }
}

/** Returns warnings. An event that names no Goal may concern any. */
export async function announce(session: Session, tx: Draft): Promise<string[]> {
  const isNews = [...tx.state.goals.values()].some((g) =>
    tx.events.some(
      (event) =>
        (event.goal ?? g.goal.id) === g.goal.id &&
        concernsGitHub(tx, g, event) &&
        !isCoveredByOpening(session, tx, g, event),
    ),
  );
  for (const { pr } of eventsOfKind(tx.events, 'pull_watched')) justOpened.delete(pullKey(session, pr));
  const { wantsSync, warnings } = await announceWork(session, tx);
  return [...warnings, ...(isNews || wantsSync ? await wakeWorkflow(session) : [])];
}
