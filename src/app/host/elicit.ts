import { type AnswerInput, answerGate, choicesOf } from '../../core/gate/answer.ts';
import { openGates } from '../../core/gate/blocking.ts';
import { findGate } from '../../core/gate/find.ts';
import { takesInstead } from '../../core/gate/rejection.ts';
import { byAge } from '../../core/model.ts';
import { oneLine } from '../../core/text.ts';
import { recordDelivery } from '../../core/wait/notices.ts';
import type { Session } from '../session/session.ts';

export interface Question {
  goal_id: string;
  id: string;
  question: string;
  authority: string[];
  choices: string[];
  takesInstead: boolean;
}

export type HostAnswer = Pick<AnswerInput, 'choice' | 'note' | 'instead'>;

/** The open Gates that a person may answer in their host. */
export const questionsAt = (session: Session, revision: string): Promise<Question[]> =>
  session.view(revision, (tx) => {
    if (tx.state.settings.github?.answers === 'github-only') return [];
    const g = session.goal(tx);
    return openGates(g)
      .sort(byAge)
      .map((gate) => ({
        goal_id: g.goal.id,
        id: gate.id,
        question: gate.question,
        authority: gate.authority,
        choices: choicesOf(gate),
        takesInstead: takesInstead(gate),
      }));
  });

/** Records what the person chose in their host's own dialog. That is a delivery and an answer at once. */
export function answerInHost(session: Session, { goal_id, id }: Question, answer: HostAnswer) {
  const person = oneLine(session.identity.author(session.repo).name, 100);
  return session
    .with({ goal_id, actor: { kind: 'person', id: person, confirmed: true } })
    .change('gate answer', { id, ...answer }, (tx, g) => {
      recordDelivery(tx, g, `gate:${id}`, 'elicitation', { post: { at: tx.now } });
      answerGate(tx, g, findGate(g, id), { ...answer, via: 'elicitation' });
      return { gate: id };
    });
}
