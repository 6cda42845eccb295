import type { Draft } from '../core/draft.ts';
import { limitId } from '../core/limits/usage-limit.ts';
import type { GoalState, Receipt } from '../core/model.ts';
import { oneLine } from '../core/text.ts';
import { msBetween, reached } from '../core/time.ts';
import { liveClaim } from '../core/todo/lease.ts';
import { openTurn } from '../core/turn/open.ts';
import { waitsOf } from '../core/wait/waits.ts';
import { commandFacts, type Hold } from './command-facts.ts';

/** Where several overlap, the moment counts for the first of these. */
export const USES = {
  working: 'An agent at work',
  paused: 'Paused',
  person: 'Waiting for a person',
  outside: 'Waiting for CI, a merge or a Condition',
  limited: 'Waiting for a usage limit to reset',
  idle: 'Nobody at work',
};
export type Use = keyof typeof USES;

export interface Span {
  use: Exclude<Use, 'idle'>;
  /** The agent at work, or the party waited for. */
  who: string;
  what: string;
  from: string;
  to: string;
}

export interface Timeline {
  from: string;
  to: string;
  spans: Span[];
  /** They add up to the time from `from` to `to`. */
  seconds: Record<Use, number>;
}

/** The party that offered work waits for in a Goal whose work lands on a branch. */
const LANDER = 'loopx run';

const isLanding = ({ use, who }: Span) => use === 'outside' && who === LANDER;

/** The words for a use of time. They name only the kinds of outside wait that these spans have. */
export function useInWords(use: Use, spans: Span[]): string {
  if (use !== 'outside' || !spans.some(isLanding)) return USES[use];
  const hasOthers = spans.some((span) => span.use === use && !isLanding(span));
  return hasOthers ? 'Waiting to land, or for CI or a Condition' : 'Waiting to land';
}

export const startsTurn = (receipt: Receipt) => receipt.command === 'turn start' && !!receipt.result?.turn;

/** A Goal's life, or the part of it after `since`. `receipts` are its own, oldest first. */
export function timelineOf(tx: Draft, g: GoalState, receipts: Receipt[], since?: string): Timeline {
  const { created_at = tx.now, updated_at = tx.now, status } = g.goal;
  const to = status === 'closed' ? updated_at : tx.now;
  const from = since && reached(created_at, since) ? since : created_at;
  const within = (time: string) => (reached(time, from) ? from : reached(to, time) ? to : time);
  const spans = [...work(tx, g, receipts), ...waits(tx, g), ...pastWaits(tx, g, receipts)]
    .filter((span) => reached(from, span.to) && reached(span.from, span.to))
    .map((span) => ({ ...span, from: within(span.from), to: within(span.to) }));
  return { from, to, spans, seconds: split(spans, from, to) };
}

/** A turn or claim that was never ended counts only up to its agent's last write, since it may have died right then. */
function work(tx: Draft, g: GoalState, receipts: Receipt[]): Span[] {
  const spans: Span[] = [];
  const open = new Map<string, { span: Span; hold: Hold }>();
  for (const receipt of receipts) {
    const { actor, command, at, summary } = receipt;
    if (actor.kind !== 'agent') continue;
    const current = open.get(actor.id);
    const { begins, ends } = commandFacts(receipt);
    if (startsTurn(receipt) || (begins === 'claim' && current?.hold !== 'turn')) {
      const span: Span = { use: 'working', who: actor.id, what: summary, from: at, to: at };
      open.set(actor.id, { span, hold: startsTurn(receipt) ? 'turn' : 'claim' });
      spans.push(span);
    } else if (current && command !== 'start-goal' && begins !== 'turn') {
      current.span.to = at;
      if (ends === current.hold) open.delete(actor.id);
    }
  }
  const holders = new Set([...g.todos.values()].map((todo) => liveClaim(todo, tx.now)?.agent_id));
  for (const [id, { span }] of open) {
    const agent = g.agents.get(id);
    if (holders.has(id) || (agent && openTurn(agent, tx.now))) span.to = tx.now;
  }
  return spans;
}

const isLimitId = (id: unknown) => String(id).startsWith(limitId(''));

function* waits(tx: Draft, g: GoalState): Generator<Span> {
  for (const { id, question, authority, opened_at, answer, replaced, withdrawn_at } of g.gates.values()) {
    // Nothing waited for a correction.
    const to = (replaced?.[0] ?? answer)?.at ?? withdrawn_at ?? tx.now;
    yield {
      use: 'person',
      who: authority.join(', '),
      what: `Gate ${id}: ${oneLine(question, 100)}`,
      from: opened_at ?? to,
      to,
    };
  }
  for (const { kind, id, delivery, who, what, since } of waitsOf(tx, g)) {
    // A usage limit is read from the receipts, also while it lasts.
    if (kind !== 'gate' && kind !== 'agent' && !(kind === 'time' && isLimitId(id)))
      yield { use: delivery ? 'person' : 'outside', who, what, from: since, to: tx.now };
  }
}

const callsToMerge = ({ result }: Receipt) =>
  (result?.awaited as { code?: string } | undefined)?.code === 'merge_pending';

const endsCallToMerge = (receipt: Receipt) =>
  startsTurn(receipt) || ['steer', 'todo revert', 'run merged'].includes(receipt.command);

const endsOfferOf = (todo: string, receipt: Receipt) =>
  receipt.todos.includes(todo) && (startsTurn(receipt) || ['run land', 'run return'].includes(receipt.command));

/** An agent that takes a turn before the reset has another preset to stand in. */
const endsLimitOf = (agent: string, receipt: Receipt) =>
  (startsTurn(receipt) && receipt.actor.id === agent) ||
  (receipt.command === 'monitor remove' && isLimitId(receipt.result?.removed));

/** The waits that only the receipts still tell of. */
function* pastWaits(tx: Draft, g: GoalState, receipts: Receipt[]): Generator<Span> {
  const { into, status, updated_at } = g.goal;
  for (const [index, receipt] of receipts.entries()) {
    const { command, at: from, actor, result } = receipt;
    const timeOfNext = (isEnd: (later: Receipt) => boolean, latest?: string) => {
      for (let next = index + 1; next < receipts.length; next++) {
        const later = receipts[next] as Receipt;
        if (latest && reached(latest, later.at)) break;
        if (isEnd(later)) return later.at;
      }
      return latest;
    };
    const limit = result?.usage_limit as { name: string; until: string } | undefined;
    if (limit) {
      const to = timeOfNext((later) => endsLimitOf(actor.id, later), limit.until) ?? limit.until;
      yield { use: 'limited', who: 'the clock', what: `The usage limit of "${limit.name}"`, from, to };
    }
    if (command === 'goal pause') {
      const to = timeOfNext((later) => later.command === 'goal resume') ?? tx.now;
      yield { use: 'paused', who: actor.id, what: 'paused', from, to };
    } else if (callsToMerge(receipt)) {
      const to = timeOfNext(endsCallToMerge, status === 'closed' ? updated_at : undefined);
      if (to) yield { use: 'person', who: 'maintainer', what: `The call to merge ${into}`, from, to };
    } else if (result?.outcome === 'in_review') {
      const id = String(result.todo);
      const finished = tx.finished(g, id);
      // Work that was reverted has the time of that as its end.
      const to = timeOfNext((later) => endsOfferOf(id, later), finished?.reverted ? undefined : finished?.finished_at);
      const [who, what] = into ? [LANDER, `${id} on its way to ${into}`] : ['review', `${id} in review`];
      if (to) yield { use: 'outside', who, what, from, to };
    }
  }
}

function split(spans: Span[], from: string, to: string): Timeline['seconds'] {
  const uses = Object.keys(USES) as Use[];
  const ms = { working: 0, paused: 0, person: 0, outside: 0, limited: 0, idle: 0 };
  const active = { ...ms, idle: 1 };
  const edges = spans.flatMap(({ use, ...span }) => [
    { at: span.from, use, step: 1 },
    { at: span.to, use, step: -1 },
  ]);
  edges.sort((a, b) => msBetween(b.at, a.at));
  let last = from;
  for (const { at, use, step } of [...edges, { at: to, use: 'idle' as const, step: 0 }]) {
    ms[uses.find((each) => active[each] > 0) ?? 'idle'] += Math.max(0, msBetween(last, at));
    active[use] += step;
    last = at;
  }
  return Object.fromEntries(uses.map((use) => [use, ms[use] / 1000])) as Timeline['seconds'];
}
