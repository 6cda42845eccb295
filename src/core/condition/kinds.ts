/** Everything that differs between the kinds of Condition. A new kind is a new row here. */
import type { Draft, Verdict } from '../draft.ts';
import { invalid } from '../errors.ts';
import type { GoalState } from '../model.ts';
import { mergeVerdict, openedVerdict } from '../pull/verdict.ts';
import { reached } from '../time.ts';
import { currentTodo, findTodo } from '../todo/find.ts';

export interface KindRules {
  /** What follows the colon. */
  argument: 'ID' | 'NAME' | 'N' | 'TIME' | 'BRANCH' | 'TAG';
  /**
   * Where its truth comes from. The rules judge `state` and `clock` by themselves, a sync reads `forge`, and each kind
   * with `remote` or `check` has a reader in app/condition/observe.ts.
   */
  source: 'state' | 'clock' | 'forge' | 'remote' | 'check';
  /** An agent can bring it about in its own turn, where it can only wait for the other kinds. */
  agentCanCause: boolean;
  /** Nothing promises that it will ever be met, so a wait for it can be overdue. */
  endless: boolean;
  /** How `status` names a wait for it. */
  wait(argument: string, condition: string): { kind: 'time' | 'ci' | 'monitor'; id: string; who: string };
  /** The verdict by the state and the clock. What was just read back from outside overrules it. */
  judge(tx: Draft, g: GoalState, argument: string, judgeOther: (condition: string) => Verdict): Verdict;
  /** The argument as it is stored. Throws if it names something that does not exist. */
  resolve?(tx: Draft, g: GoalState, argument: string): string;
}

const namedAfterItself: KindRules['wait'] = (_, condition) => ({ kind: 'monitor', id: condition, who: condition });

/** A kind that an agent brings about, and that counts only once it has been read back. */
const readBack = { agentCanCause: true, endless: true, wait: namedAfterItself, judge: (): Verdict => 'pending' };

const KINDS = {
  todo_done: {
    argument: 'ID',
    source: 'state',
    agentCanCause: false,
    endless: false,
    wait: namedAfterItself,
    judge(tx, g, id) {
      const named = g.todos.get(id) ?? tx.finished(g, id);
      const status = named ? currentTodo(tx, g, named).status : 'dropped';
      return status === 'done' ? 'met' : status === 'dropped' ? 'impossible' : 'pending';
    },
    resolve: (tx, g, id) => currentTodo(tx, g, findTodo(tx, g, id)).id,
  },
  at: {
    argument: 'TIME',
    source: 'clock',
    agentCanCause: false,
    endless: false,
    wait: (time) => ({ kind: 'time', id: time, who: 'the clock' }),
    judge: (tx, _, time) => (reached(time, tx.now) ? 'met' : 'pending'),
  },
  check: { ...readBack, argument: 'NAME', source: 'check' },
  pushed: { ...readBack, argument: 'BRANCH', source: 'remote' },
  pr_open: { ...readBack, argument: 'BRANCH', source: 'forge', judge: (_, g, branch) => openedVerdict(g, branch) },
  ci_passed: {
    argument: 'N',
    source: 'forge',
    agentCanCause: false,
    endless: true,
    wait: (number) => ({ kind: 'ci', id: number, who: 'CI' }),
    judge: (_, g, number) => mergeVerdict(g, number, { mustBeGreen: true }),
  },
  pr_merged: {
    argument: 'N',
    source: 'forge',
    agentCanCause: false,
    endless: true,
    wait: (number, condition) => ({ kind: 'monitor', id: condition, who: `PR #${number}` }),
    judge: (_, g, number) => mergeVerdict(g, number, { mustBeGreen: false }),
  },
  release: { ...readBack, argument: 'TAG', source: 'remote' },
  monitor: {
    argument: 'ID',
    source: 'state',
    agentCanCause: false,
    endless: true,
    wait: (id, condition) => ({ kind: 'monitor', id, who: condition }),
    judge(_, g, id, judgeOther) {
      const monitor = g.monitors.get(id);
      return !monitor ? 'impossible' : monitor.status === 'met' ? 'met' : judgeOther(monitor.condition);
    },
    resolve(_, g, id) {
      if (g.monitors.has(id)) return id;
      throw invalid('unknown_monitor', `Goal "${g.goal.id}" has no monitor "${id}".`, 'loopx monitor list');
    },
  },
} satisfies Record<string, KindRules>;

export type ConditionKind = keyof typeof KINDS;

/** The kinds whose truth comes from one of these sources. */
export type KindFrom<Source> = {
  [Kind in ConditionKind]: (typeof KINDS)[Kind]['source'] extends Source ? Kind : never;
}[ConditionKind];

export const CONDITION_KINDS: Record<ConditionKind, KindRules> = KINDS;
