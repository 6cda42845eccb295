import { requireAgent } from '../../core/agent.ts';
import { decide } from '../../core/decision.ts';
import type { Draft, Verdict } from '../../core/draft.ts';
import type { Usage } from '../../core/limits/usage.ts';
import { isKnown, usageIn } from '../../core/limits/usage.ts';
import { forgetUsageLimit, limitForReceipt, recordUsageLimit } from '../../core/limits/usage-limit.ts';
import type { GoalState } from '../../core/model.ts';
import type { Proof, Reasons } from '../../core/proof/proof.ts';
import { required } from '../../core/text.ts';
import { parseTime } from '../../core/time.ts';
import { requireSubmittable } from '../../core/todo/done.ts';
import type { Work } from '../../core/todo/work.ts';
import * as turns from '../../core/turn/finish.ts';
import { type Outcome, STUCK, withOutcome } from '../../core/turn/outcome.ts';
import { type LocalRun, resultsOf } from '../../proof/checks.ts';
import { observe } from '../condition/observe.ts';
import { checkedWrite } from '../evidence/checked-write.ts';
import type { Session } from '../session/session.ts';
import { judgeInPlace } from '../todo/judge.ts';
import { shownTodo } from '../todo/todo.ts';
import { briefOn, inspectWork } from '../todo/work.ts';
import { endWork, type JudgedRecord } from '../todo/work-record.ts';
import { readMemo, updateMemo } from './memo.ts';

export interface FinishInput extends Reasons, Usage {
  summary: string;
  /** `done` offers the Todo as complete. Otherwise the agent keeps its claim. */
  outcome?: Outcome;
  /** Short for the outcome `done`. */
  done?: boolean;
  /** Refuse to complete a Todo that has no check. */
  strict?: boolean;
  /** Short for the outcome `partial`: the work is unfinished, and counts as progress whatever the checks say. */
  wip?: boolean;
  /** The agent has reached its usage limit, and takes no further turn before this time. */
  retry_at?: string;
}

/** What was found in the work tree at the end of a turn. */
interface Validation {
  work?: Work;
  runs: LocalRun[];
  proof?: Proof;
  /** What the work tree is to remember of the work. */
  record?: JudgedRecord;
  observed: [string, Verdict][];
}

/** The agent's turn, which must have begun in this work tree. */
export const ownTurn = (session: Session, tx: Draft, g = session.goal(tx)) =>
  turns.ownTurn(tx, g, readMemo(session, g.goal.id, requireAgent(tx, g).id).turns);

/**
 * Judges the work tree and runs the checks. What the rules refuse is found before any check runs, and the turn stays
 * open.
 */
async function validateTurn(session: Session, input: FinishInput): Promise<Validation> {
  const brief = await session.peek((tx) => {
    const { todo } = ownTurn(session, tx);
    return todo && briefOn(tx, session.goal(tx), todo);
  });
  if (!brief) return { runs: [], observed: [] };
  const { work, record, observed } = await inspectWork(session, brief);
  const judged = await session.peek((tx) => {
    const [g, own] = [session.goal(tx), ownTurn(session, tx)];
    if (!own.todo || input.outcome === 'stuck' || !turns.isJudged(tx, g, own, input.done)) return undefined;
    requireSubmittable(tx, g, own.todo, { ...input, work });
    return { ...briefOn(tx, g, own.todo), goalId: g.goal.id };
  });
  const code = { ...input, tree: work.code.tree, base: record.before };
  const { runs, proof } = judged ? await judgeInPlace(session, judged, code) : { runs: [] };
  const effects = await observe(session, brief.goal.id, (input.done && judged?.effects) || []);
  return { work, runs, proof, record, observed: [...observed, ...effects] };
}

function shown(tx: Draft, g: GoalState, { outcome, spent, todo, failure, usage }: turns.TurnEnd) {
  const agent = requireAgent(tx, g);
  const { should_run, mode, reason, next_actor } = decide(tx, g, agent);
  return {
    agent_id: agent.id,
    outcome,
    spent,
    usage,
    todo: todo ? shownTodo(tx, g, { todo }).todo : undefined,
    failure,
    next: { should_run, mode, reason, next_actor },
  };
}

/** Writes evidence, progress or completion, and the spend, in one commit. A failed validation is recorded, then thrown. */
export const writeBack = (session: Session, input: FinishInput, facts: () => Promise<Validation>) =>
  checkedWrite(session, {
    command: 'turn finish',
    input,
    facts,
    decide(tx, g, { work, runs, proof, observed }) {
      const usage = isKnown(input) ? usageIn(input) : undefined;
      tx.observe(observed);
      const offer = { ...input, usage, proof, summary: required(input.summary, 'The summary') };
      const own = ownTurn(session, tx, g);
      if (input.retry_at) recordUsageLimit(tx, g, own.agent.id, parseTime(input.retry_at));
      else forgetUsageLimit(g, own.agent.id, own.turn);
      const usage_limit = input.retry_at ? limitForReceipt(g, own.agent.id) : undefined;
      return { ...turns.finishTurn(tx, g, own, offer, work, resultsOf(runs)), usage_limit };
    },
    present(tx, g, end) {
      // To say that one is stuck is no error of the call.
      const failure = end.failure?.code === STUCK.code ? undefined : end.failure;
      const ended = failure && { ...failure, message: `${failure.message} The turn has ended, and spent nothing.` };
      return { ...shown(tx, g, end), failure: ended };
    },
    onWritten({ changed, goal_id, agent_id, outcome, next }, validation) {
      if (!changed) return;
      const isComplete = outcome === 'done' || outcome === 'in_review';
      const record = validation?.record;
      if (record) endWork(session.repo, goal_id, record, { isComplete });
      // While an agent waits, whatever changes in its work tree is somebody else's doing.
      if (record || !next.should_run)
        updateMemo(session, goal_id, agent_id, { goesOnFrom: next.should_run ? record?.base : undefined });
    },
    next: ({ next }) => [next.next_actor.action],
  });

export async function finishTurn(session: Session, given: FinishInput) {
  required(given.summary, 'The summary');
  const input = withOutcome(given);
  if (input.check_change !== undefined) required(input.check_change, 'The reason for changing a check');
  if (input.untested !== undefined) required(input.untested, 'The reason for having no test');
  if (input.retry_at !== undefined) parseTime(input.retry_at);
  return writeBack(session, input, () => validateTurn(session, input));
}

export const renewTurn = (session: Session, input: { lease?: string } = {}) =>
  session.change('turn renew', input, (tx, g) => {
    const own = ownTurn(session, tx, g);
    turns.renewTurn(tx, g, own, input.lease);
    return { expires_at: own.turn.expires_at };
  });
