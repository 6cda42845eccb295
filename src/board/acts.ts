/** What a person can do on the board. Each act is the use case of the command of the same name. */

import { answerGate } from '../app/gate/gate.ts';
import { editGoal, pauseGoal, resumeGoal } from '../app/goal/goal.ts';
import { acceptProposal } from '../app/proposal/accept.ts';
import type { Session } from '../app/session/session.ts';
import type { Draft } from '../core/draft.ts';
import { invalid, refused } from '../core/errors.ts';
import { findGate } from '../core/gate/find.ts';
import { dollars } from '../core/limits/usage.ts';
import type { GoalState } from '../core/model.ts';
import { clip, quotedIds, required } from '../core/text.ts';
import { budgetVersion, gateVersion, statusVersion } from '../reports/versions.ts';

/** The fields of the form that was sent. `seen` is the version of the record that the page showed. */
export type Form = Partial<Record<string, string>>;

export interface Acted {
  message: string;
  warnings?: string[];
}

/** A session in the form's Goal, whose write is refused if the record is no longer as the page showed it. */
function sessionRefusingStaleForm(
  session: Session,
  form: Form,
  look: (g: GoalState) => [version: string, news: string],
) {
  const goal_id = required(form.goal, 'The Goal');
  const precondition = (tx: Draft) => {
    const [version, news] = look(session.goal(tx, goal_id));
    if (version !== form.seen)
      throw refused('stale_page', `Nothing was written, because this page was out of date: ${news}. Look again.`);
  };
  return session.with({ goal_id, precondition });
}

const answerAction = (replace: boolean) => async (session: Session, form: Form) => {
  const [id, choice] = [required(form.id, 'The Gate'), form.redirect ? 'reject' : required(form.choice, 'The answer')];
  const current = sessionRefusingStaleForm(session, form, (g) => {
    const gate = findGate(g, id);
    const { answer, status } = gate;
    const news = answer ? `${answer.by} has answered Gate "${id}" with "${answer.choice}"` : undefined;
    return [gateVersion(gate), news ?? `Gate "${id}" has been ${status === 'open' ? 'edited' : status}`];
  });
  // The form has one text area, and the button that was pressed says what its words are.
  const words = form.note?.replaceAll('\r\n', '\n');
  const said = form.redirect ? { instead: words ?? '' } : { note: words };
  const { warnings, revisit } = await answerGate(current, { id, choice, ...said, replace });
  const again = revisit?.length ? ` Agents will look at ${quotedIds(revisit)} again.` : '';
  return {
    message: `${replace ? 'Corrected' : 'Answered'} Gate "${id}": ${choice}${form.redirect ? ', with what to do instead' : ''}.${again}`,
    warnings,
  };
};

const statusVersionAndText = ({ goal }: GoalState): [string, string] => [
  statusVersion(goal),
  `the Goal is ${goal.status} now`,
];

const ACTS: Record<string, (session: Session, form: Form) => Promise<Acted>> = {
  answer: answerAction(false),
  correct: answerAction(true),
  async accept(session, form) {
    const input = { name: required(form.id, 'The proposal'), head: required(form.seen, 'Its commit') };
    const { proposal, warnings } = await acceptProposal(session, input);
    return { message: `Accepted proposal "${proposal.name}", which ${proposal.summary}.`, warnings };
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
    const budget_usd = Number(form.usd);
    if (!/^\d{1,9}(\.\d+)?$/.test(form.usd ?? '') || budget_usd === 0)
      throw invalid('invalid_input', 'The budget must be an amount of dollars above 0, such as 20 or 7.50.');
    const current = sessionRefusingStaleForm(session, form, ({ goal }) => [
      budgetVersion(goal),
      `the budget is ${goal.budget_usd === undefined ? 'unset' : dollars(goal.budget_usd)} now`,
    ]);
    const { goal_id, warnings } = await editGoal(current, { budget_usd });
    return { message: `The budget of Goal "${goal_id}" is ${dollars(budget_usd)}.`, warnings };
  },
};

/** `person` is a session that acts as the person who started the board. */
export async function act(person: Session, form: Form): Promise<Acted> {
  const { act: name = '' } = form;
  const run = Object.hasOwn(ACTS, name) ? ACTS[name] : undefined;
  if (!run) throw invalid('usage', `The board has no act "${clip(name, 40)}".`);
  return run(person, form);
}
