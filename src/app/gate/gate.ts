import type { Draft } from '../../core/draft.ts';
import type { ForgeName } from '../../core/forge.ts';
import { type AnswerInput, answerGate as answer, answerCommands, withdrawByPerson } from '../../core/gate/answer.ts';
import { coveredTodos } from '../../core/gate/blocking.ts';
import { correctAnswer } from '../../core/gate/correct.ts';
import { findGate } from '../../core/gate/find.ts';
import * as gates from '../../core/gate/open.ts';
import { byAge, type Gate, type GatePlan, type GoalState } from '../../core/model.ts';
import type { Session } from '../session/session.ts';

const gateView = (g: GoalState, gate: Gate) => ({
  ...gate,
  /** The live Todos that it covers, by id, scope or Goal. */
  todos: coveredTodos(g, gate).map(({ id }) => id),
  commands: gate.status === 'open' ? answerCommands(g, gate) : [],
});

export type GateView = ReturnType<typeof gateView>;

const shown = (_: Draft, g: GoalState, { gate }: { gate: string }) => ({ gate: gateView(g, findGate(g, gate)) });

const onGate =
  <Input extends object>(command: string, rule: (tx: Draft, g: GoalState, gate: Gate, input: Input) => unknown) =>
  (session: Session, input: Input & { id: string }) =>
    session.change(
      `gate ${command}`,
      input,
      (tx, g) => {
        const gate = findGate(g, input.id);
        rule(tx, g, gate, input);
        return { gate: gate.id };
      },
      shown,
    );

export const openGate = (session: Session, input: GatePlan) =>
  session.change('gate open', input, (tx, g) => ({ gate: gates.openGate(tx, g, input).id }), shown);

export interface AnswerGateInput extends Pick<AnswerInput, 'choice' | 'note' | 'instead'> {
  id: string;
  via?: Exclude<AnswerInput['via'], ForgeName>;
  /** Correct an earlier answer. The result then names the Todos that rested on it, as `revisit`. */
  replace?: boolean;
}

export const answerGate = (session: Session, input: AnswerGateInput) =>
  session.change(
    'gate answer',
    input,
    (tx, g): { gate: string; revisit?: string[] } => {
      const { choice, note, instead, via = 'cli' } = input;
      const gate = findGate(g, input.id);
      if (input.replace) return { gate: gate.id, ...correctAnswer(tx, g, gate, { choice, note, instead, via }) };
      answer(tx, g, gate, { choice, note, instead, via });
      return { gate: gate.id };
    },
    (tx, g, result) => ({ ...result, ...shown(tx, g, result) }),
  );

export const editGate = onGate<Omit<GatePlan, 'id'>>('edit', (tx, g, gate, input) => {
  gates.requireOpen(gate);
  if (gates.editGate(tx, g, gate, input)) tx.emit(g, 'gate_edited', { gate: gate.id, question: gate.question });
});

export const withdrawGate = onGate<object>('withdraw', withdrawByPerson);

export const showGate = (session: Session, { id }: { id: string }) =>
  session.read((tx) => shown(tx, session.goal(tx), { gate: id }));

export const listGates = (session: Session) =>
  session.read((tx) => {
    const g = session.goal(tx);
    return { goal_id: g.goal.id, gates: [...g.gates.values()].sort(byAge).map((gate) => gateView(g, gate)) };
  });
