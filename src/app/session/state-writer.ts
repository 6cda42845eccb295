import type { Draft } from '../../core/draft.ts';
import { invalid } from '../../core/errors.ts';
import { healthyGoal, requireUnclosed } from '../../core/goal/select.ts';
import { randomId } from '../../core/ids.ts';
import { type GoalState, unique } from '../../core/model.ts';
import { settledAround } from '../../core/settle.ts';
import type { Screening } from '../../store/screening.ts';
import type { Operation } from '../../store/transition.ts';
import { type Reply, StateReader } from './state-reader.ts';

export interface Written extends Reply {
  op_id: string;
  /** False when there was nothing to write, or the operation had been done before. */
  changed: boolean;
}

/** A caller that reads and writes the state. */
export abstract class StateWriter extends StateReader {
  /** @internal Does what the events of a write call for, such as telling people. Returns warnings. */
  abstract followUp(tx: Draft): Promise<string[]>;

  /** @internal */
  abstract get screening(): Screening;

  /** @internal */
  operation(command: string, input: unknown): Operation {
    const { actor } = this.context();
    const opId = this.options.op_id ?? randomId('op', Math.random, 12);
    if (!/^[A-Za-z0-9][\w.:/@+=-]{0,127}$/.test(opId))
      throw invalid(
        'invalid_op_id',
        'An operation id is up to 128 letters, digits and . _ : / @ + = -, and starts with a letter or digit.',
      );
    const asked = [input, this.identity.goalId, actor.kind === 'agent' && actor.id];
    return {
      opId,
      command,
      input: asked,
      author: this.identity.author(this.repo),
      context: () => this.context(),
      refs: this.options.refs,
      screening: this.screening,
    };
  }

  /** @internal Whether this session's `op_id` has been used, so that a repeat can skip its checks and go straight to the first result. */
  async isRepeat(): Promise<boolean> {
    const { op_id } = this.options;
    return op_id !== undefined && (await this.store.history(await this.store.head())).receipt(op_id) !== undefined;
  }

  /**
   * @internal One transition. `decide` is pure, runs again after a lost race, and returns a few ids for the receipt.
   * `present` builds the answer from those and the state after it, for a first run and a repeat alike.
   */
  async write<R extends object, T extends object = R>(
    command: string,
    input: unknown,
    decide: (tx: Draft) => R,
    present?: (tx: Draft, result: R) => T,
  ): Promise<Written & T> {
    const op = this.operation(command, input);
    const { transition } = await import('../../store/transition.ts');
    const settled = (tx: Draft) =>
      settledAround(tx, () => {
        this.options.precondition?.(tx);
        return decide(tx);
      });
    const { revision, tx, result, effect } = await transition(this.store, op, settled, {
      repeatable: this.options.op_id !== undefined,
    });

    const warnings = unique([...tx.warnings, ...(effect === 'written' ? await this.followUp(tx) : [])]);
    const answer = present ? present(tx, result) : (result as object as T);
    return {
      ok: true,
      revision,
      op_id: op.opId,
      changed: effect === 'written',
      ...answer,
      warnings: warnings.length ? warnings : undefined,
    };
  }

  /** @internal A transition within the session's Goal, which must not be closed. */
  change<R extends object, T extends object = R>(
    command: string,
    input: unknown,
    decide: (tx: Draft, g: GoalState) => R,
    present?: (tx: Draft, g: GoalState, result: R) => T,
  ): Promise<Written & T & { goal_id: string }> {
    const decideIn = (tx: Draft) => {
      const g = this.goal(tx);
      requireUnclosed(g);
      return { goal_id: g.goal.id, ...decide(tx, g) };
    };
    return this.write(command, input, decideIn, (tx, result) => ({
      goal_id: result.goal_id,
      ...(present ? present(tx, healthyGoal(tx.state, result.goal_id), result) : (result as object as T)),
    }));
  }
}
