/** What a person can do on the board. Each act is the use case of the command of the same name. */

import { answerGate } from '../app/gate/gate.ts';
import { editGoal, pauseGoal, resumeGoal } from '../app/goal/goal.ts';
import { acceptProposal, rejectProposal } from '../app/proposal/accept.ts';
import { diffProposal } from '../app/proposal/review.ts';
import type { Session } from '../app/session/session.ts';
import { revertTodo, steerGoal } from '../app/steering/steer.ts';
import type { Draft } from '../core/draft.ts';
import { invalid, refused } from '../core/errors.ts';
import { findGate } from '../core/gate/find.ts';
import { dollars } from '../core/limits/usage.ts';
import type { GoalState } from '../core/model.ts';
import { dependentsOf } from '../core/steering/revert.ts';
import { clip, oneLine, quotedIds, required } from '../core/text.ts';
import { findTodo } from '../core/todo/find.ts';
import type { NextActor } from '../core/wait/waits.ts';
import { effectsOfCorrection, workVersion } from '../reports/correction.ts';
import {
  budgetVersion,
  gateVersion,
  proposalVersion,
  revertVersion,
  statusVersion,
  steeringVersion,
  versionOf,
} from '../reports/versions.ts';
import type { Effects } from './view.ts';

/** The fields of the form that was sent. `seen` is the version of the record that the page showed. */
export type Form = Partial<Record<string, string>>;

/** With `effects`, nothing was written. The person must be shown those, and the form sent again. */
export type Acted = { message: string; warnings?: string[] } | Effects;

type Look = (g: GoalState, tx: Draft) => [version: string, news: string];

const stale = (news: string) =>
  refused('stale_page', `Nothing was written, because this page was out of date: ${news}. Look again.`);

/** A session in the form's Goal, whose write is refused if the record is no longer as the page showed it. */
function sessionRefusingStaleForm(session: Session, form: Form, look: Look) {
  const goal_id = required(form.goal, 'The Goal');
  const precondition = (tx: Draft) => {
    const [version, news] = look(session.goal(tx, goal_id), tx);
    if (version !== form.seen) throw stale(news);
  };
  return session.with({ goal_id, precondition });
}

function answerIn(session: Session, form: Form) {
  const [id, choice] = [required(form.id, 'The Gate'), form.redirect ? 'reject' : required(form.choice, 'The answer')];
  const current = sessionRefusingStaleForm(session, form, (g) => {
    const gate = findGate(g, id);
    const { answer, status } = gate;
    const news = answer ? `${answer.by} has answered Gate "${id}" with "${answer.choice}"` : undefined;
    return [gateVersion(g, gate), news ?? `Gate "${id}" has been ${status === 'open' ? 'edited' : status}`];
  });
  // The form has one text area, and the button that was pressed says what its words are.
  const words = form.note?.replaceAll('\r\n', '\n');
  const said = form.redirect ? { instead: words ?? '' } : { note: words };
  const inWords = `Gate "${id}": ${choice}${form.redirect ? ', with what to do instead' : ''}.`;
  return { current, id, input: { choice, ...said }, inWords };
}

async function correct(session: Session, form: Form): Promise<Acted> {
  const { current, id, input, inWords } = answerIn(session, form);
  const { effects, work } = await current.read((tx) => {
    current.options.precondition?.(tx);
    const g = current.goal(tx);
    return { work: workVersion(tx, g), effects: effectsOfCorrection(tx, g, id, { ...input, via: 'cli' }) };
  });
  const confirmed = versionOf(effects);
  if (effects.length > 0 && form.confirmed !== confirmed) return { effects, confirmed };
  const precondition = (tx: Draft) => {
    current.options.precondition?.(tx);
    if (workVersion(tx, current.goal(tx)) !== work) throw stale('the work has just moved on');
  };
  const { warnings, revisit } = await answerGate(current.with({ precondition }), { id, ...input, replace: true });
  const again = revisit?.length ? ` Agents will look at ${quotedIds(revisit)} again.` : '';
  return { message: `Corrected ${inWords}${again}`, warnings };
}

/** A line's number means something only with its commit. The code is an agent's text, so it is not quoted. */
function placeIn({ file, line, commit = '' }: Form): string {
  if (file === undefined) return '';
  if (!/^[1-9]\d{0,8}$/.test(line ?? '') || !/^[0-9a-f]{40,64}$/.test(commit))
    throw invalid('invalid_input', 'Pick the line again: it has no number or no commit.');
  return `\n(about line ${line} of ${JSON.stringify(oneLine(file))}, as of ${commit.slice(0, 12)})`;
}

function whatFollows(
  { goal_id, next }: { goal_id: string; next: { reason: string; next_actor: NextActor } },
  hasRun: boolean,
) {
  if (next.next_actor.kind === 'user') return ` Something else waits for a person first. ${next.reason}`;
  return hasRun ? '' : ` If no run is up, start one with: loopx run --goal-id ${goal_id}`;
}

const statusVersionAndText: Look = ({ goal }) => [statusVersion(goal), `the Goal is ${goal.status} now`];

const ACTS: Record<string, (session: Session, form: Form, hasRun: boolean) => Promise<Acted>> = {
  async answer(session, form) {
    const { current, id, input, inWords } = answerIn(session, form);
    const { warnings } = await answerGate(current, { id, ...input });
    return { message: `Answered ${inWords}`, warnings };
  },
  correct,
  async steer(session, form, hasRun) {
    const text = required(form.words, 'What you want') + placeIn(form);
    const news = 'steering also settles the question about the plan or the audit, and that has changed';
    const current = sessionRefusingStaleForm(session, form, (g) => [steeringVersion(g), news]);
    const steered = await steerGoal(current, { text });
    return {
      message: `Your request waits for the planner.${whatFollows(steered, hasRun)}`,
      warnings: steered.warnings,
    };
  },
  async revert(session, form, hasRun) {
    const id = required(form.id, 'The Todo');
    const current = sessionRefusingStaleForm(session, form, (g, tx) => {
      const todo = findTodo(tx, g, id);
      const todos = [todo, ...dependentsOf(todo, tx.allTodos(g))];
      const ids = todos.map((each) => each.id);
      return [revertVersion(todos), `the work has changed, and this would now take out ${quotedIds(ids, 20)}`];
    });
    const reverted = await revertTodo(current, { id, reason: form.reason?.replaceAll('\r\n', '\n') });
    const message = `A run takes ${quotedIds(reverted.reverting, 20)} out of ${reverted.into}.${whatFollows(reverted, hasRun)}`;
    return { message, warnings: reverted.warnings };
  },
  async proposal(session, form) {
    const name = required(form.id, 'The proposal');
    const { proposal } = await diffProposal(session, { name });
    if (proposalVersion(proposal) !== form.seen) throw stale(`proposal "${name}" does something else now`);
    const input = { name, head: proposal.head };
    if (form.choice === 'reject') {
      await rejectProposal(session, input);
      return { message: `Rejected proposal "${name}". Its last commit was ${proposal.head.slice(0, 10)}.` };
    }
    if (form.choice !== 'accept') throw invalid('invalid_input', 'A proposal is either accepted or rejected.');
    const { proposal: accepted, warnings } = await acceptProposal(session, input);
    return { message: `Accepted proposal "${name}", which ${accepted.summary}.`, warnings };
  },
  async pause(session, form) {
    const { goal_id, warnings } = await pauseGoal(sessionRefusingStaleForm(session, form, statusVersionAndText));
    return { message: `Paused Goal "${goal_id}". No new turn starts until you resume it.`, warnings };
  },
  async resume(session, form) {
    const { goal_id, warnings } = await resumeGoal(sessionRefusingStaleForm(session, form, statusVersionAndText));
    return { message: `Resumed Goal "${goal_id}".`, warnings };
  },
  async budget(session, form) {
    const budget_usd = Number(/^\s*\$?\s*(\d{1,9}\.?\d*|\.\d+)\s*$/.exec(form.usd ?? '')?.[1]);
    if (!budget_usd)
      throw invalid('invalid_input', 'The budget must be an amount of dollars above 0, such as 20 or 7.50.');
    const current = sessionRefusingStaleForm(session, form, ({ goal }) => [
      budgetVersion(goal),
      `the budget is ${goal.budget_usd === undefined ? 'unset' : dollars(goal.budget_usd)} now`,
    ]);
    const { goal_id, warnings } = await editGoal(current, { budget_usd });
    return { message: `The budget of Goal "${goal_id}" is ${dollars(budget_usd)}.`, warnings };
  },
};

/** `person` is a session that acts as the person who started the board. `hasRun`: a run of the Goal is known to be up. */
export async function act(person: Session, form: Form, hasRun = false): Promise<Acted> {
  const { act: name = '' } = form;
  const run = Object.hasOwn(ACTS, name) ? ACTS[name] : undefined;
  if (!run) throw invalid('usage', `The board has no act "${clip(name, 40)}".`);
  return run(person, form, hasRun);
}
