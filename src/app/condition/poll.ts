import { isCondition, splitCondition } from '../../core/condition.ts';
import type { Draft } from '../../core/draft.ts';
import { isOwnEffect } from '../../core/effects.ts';
import { LoopxError } from '../../core/errors.ts';
import type { GoalState } from '../../core/model.ts';
import { isWatched, soughtBranches } from '../../core/pull/link.ts';
import { settle } from '../../core/settle.ts';
import { durationMs } from '../../core/time.ts';
import { awaitsMerge, landedKey } from '../../core/todo/done.ts';
import { noticesOf } from '../../core/wait/notices.ts';
import { codeLocation } from '../../github/connect.ts';
import { pollGitHub, readPulls } from '../../github/forge.ts';
import type { Session } from '../session/session.ts';
import { type Observed, observe, tell } from './observe.ts';

/** One thing to ask the outside world, with the shortest and the longest pause between two askings. */
export interface Poll {
  /** A Condition, a commit that should reach the default branch, or `github` for everything that a sync reads. */
  key: string;
  firstMs: number;
  mostMs: number;
}

const BACKING_OFF = { firstMs: 10_000, mostMs: 900_000 };
const ON_GITHUB = { firstMs: 20_000, mostMs: 300_000 };

/** What to ask for a Condition. State and clock settle the other kinds. */
export function pollKey(g: GoalState, condition: string): string | undefined {
  const [kind, argument] = splitCondition(condition);
  const monitor = kind === 'monitor' ? g.monitors.get(argument) : undefined;
  if (monitor?.status === 'watching') return pollKey(g, monitor.condition);
  if (kind === 'pr_open' || kind === 'ci_passed' || kind === 'pr_merged') return 'github';
  return kind === 'check' || kind === 'pushed' || kind === 'release' ? condition : undefined;
}

/** Everything outside that the Goal waits for. An effect that is the agent's own is read back when its turn ends. */
export function pollsOf(session: Session, tx: Draft, g: GoalState): Poll[] {
  const polls = new Map<string, Poll>();
  const add = (key: string | undefined, pace = key === 'github' ? ON_GITHUB : BACKING_OFF) => {
    if (key && pace.mostMs < (polls.get(key)?.mostMs ?? Number.POSITIVE_INFINITY)) polls.set(key, { key, ...pace });
  };
  const watch = (text?: string) => text && isCondition(text) && !text.startsWith('monitor:') && add(pollKey(g, text));
  for (const { status, condition, every } of g.monitors.values())
    if (status === 'watching') add(pollKey(g, condition), { firstMs: durationMs(every), mostMs: durationMs(every) });
  for (const todo of g.todos.values()) {
    watch(todo.defer_until);
    if (todo.status !== 'in_review' || !todo.code?.commit || !awaitsMerge(g, todo)) continue;
    add(landedKey(todo.code.commit));
  }
  for (const effect of g.effects.values())
    if (effect.status === 'pending' && !isOwnEffect(effect)) watch(effect.condition);
  for (const { vision } of g.agents.values()) if (!vision?.fired) watch(vision?.replan_when);
  if (g.goal.stop_condition !== g.progress.stop_met) watch(g.goal.stop_condition);
  const asking = tx.state.settings.github && noticesOf(g, tx.now).length > 0;
  const watching = soughtBranches(tx, g).length > 0 || [...g.pulls.values()].some((pull) => isWatched(g, pull, tx.now));
  if ((asking || watching) && codeLocation(session)) add('github');
  return [...polls.values()];
}

/**
 * Asks, and commits what follows from the answers or from the clock. When nothing follows, nothing is written.
 * A question that cannot be asked becomes a warning, and holds no other up. With `sync`, GitHub is written to as well.
 */
export async function poll(session: Session, keys: string[], { command = 'monitor poll', sync = false } = {}) {
  const { goal, revision } = await session.peek((tx) => ({ goal: session.goal(tx).goal.id, revision: tx.revision }));
  const warnings: string[] = [];
  if (keys.includes('github')) {
    if (!codeLocation(session))
      warnings.push("Pull requests cannot be read, because this clone's remote is not on GitHub.");
    warnings.push(...(await (sync ? pollGitHub : readPulls)(session.with({ op_id: undefined }))));
  }
  const warn = (error: unknown) => {
    if (!(error instanceof LoopxError)) throw error;
    warnings.push(error.message);
  };
  const observed: Observed = await observe(session, goal, keys, warn);
  const { follows, moved } = await session.peek((tx) => {
    tell(tx, observed);
    settle(tx);
    return { follows: tx.events.some((event) => event.goal === goal), moved: tx.revision !== revision };
  });
  const written = follows ? await session.change(command, {}, (tx) => tell(tx, observed) ?? {}) : undefined;
  warnings.push(...(written?.warnings ?? []));
  return {
    op_id: written?.op_id,
    changed: moved || !!written?.changed,
    warnings: warnings.length ? warnings : undefined,
  };
}
