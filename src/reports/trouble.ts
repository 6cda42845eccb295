/** What has gone wrong in a Goal, though nobody may have been asked about it yet. */

import { kindOfStored, wasStopped } from '../core/error-codes.ts';
import { Frontier } from '../core/frontier.ts';
import { byAge, describeProblem, type GoalState, type Receipt, type Turn } from '../core/model.ts';
import { agentStatus, type GoalStatus } from '../core/status.ts';
import { oneLine, plural, quotedIds } from '../core/text.ts';
import { liveClaim } from '../core/todo/lease.ts';
import type { TurnEnd } from '../core/turn/finish.ts';

export interface Trouble {
  goal_id: string;
  /** Names it within its Goal. */
  key: string;
  label: string;
  what: string;
  /** When the agent behind it was last heard from. */
  heard_at?: string;
  todo?: string;
  url?: string;
}

export interface AgentRow {
  id: string;
  host_surface?: string;
  /** `silent`: the lease of its turn or claim ran out. `failing`: its last turns failed. */
  state: (typeof AGENT_STATES)[number];
  heard_at?: string;
  turn?: Pick<Turn, 'kind' | 'started_at' | 'expires_at'>;
  claims: { todo: string; title: string; since: string; expires_at: string }[];
  failed_turns: number;
  last_failure?: string;
}

/** Worst first. */
const AGENT_STATES = ['silent', 'failing', 'working', 'idle'] as const;

/** One failed turn is ordinary: the next one reads the failure and mends it. */
const FAILURES_IN_A_ROW = 2;

/** The failure of each turn since the last one that had none, oldest first. */
function latestFailures(own: Receipt[]): string[] {
  const ends = own
    .flatMap(({ result }) => (result && 'spent' in result ? [result as Partial<TurnEnd>] : []))
    .filter(({ failure }) => !wasStopped(kindOfStored(failure?.code)));
  return ends.slice(ends.findLastIndex(({ failure }) => !failure) + 1).flatMap(({ failure }) => failure?.message ?? []);
}

/** The agents of a Goal, those in trouble first. `receipts` are the Goal's own, oldest first. */
export function agentRows(g: GoalState, receipts: Receipt[], now: string): AgentRow[] {
  const frontier = new Frontier(g, now);
  const claimed = [...g.todos.values()].filter(({ claim }) => claim);
  const rows = [...g.agents.values()].sort(byAge).map((agent): AgentRow => {
    const { id, host_surface, activity, turn } = agentStatus(agent, now);
    const own = receipts.filter(({ actor }) => actor.kind === 'agent' && actor.id === id);
    const held = claimed.filter(({ claim }) => claim?.agent_id === id);
    const failures = latestFailures(own);
    const isBusy = activity === 'working' || held.some((todo) => liveClaim(todo, now));
    const isFailing = failures.length >= FAILURES_IN_A_ROW;
    // A claim may run out while its Todo is blocked, or after failed turns, without the agent having gone.
    const hasLapsed = activity === 'lapsed' || (!isFailing && held.some((todo) => frontier.stateOf(todo) === 'ready'));
    return {
      id,
      host_surface,
      state: hasLapsed ? 'silent' : isFailing ? 'failing' : isBusy ? 'working' : 'idle',
      heard_at: own.at(-1)?.at ?? turn?.started_at ?? held[0]?.claim?.since,
      turn: turn && { kind: turn.kind, started_at: turn.started_at, expires_at: turn.expires_at },
      claims: held.flatMap(({ id, title, claim }) =>
        claim ? { todo: id, title, since: claim.since, expires_at: claim.expires_at } : [],
      ),
      failed_turns: failures.length,
      last_failure: failures.at(-1),
    };
  });
  return rows.sort((a, b) => AGENT_STATES.indexOf(a.state) - AGENT_STATES.indexOf(b.state));
}

type TroubleInGoal = Omit<Trouble, 'goal_id'>;

function* agentTroubles(agents: AgentRow[], now: string): Generator<TroubleInGoal> {
  for (const { id, state, heard_at, turn, claims, failed_turns, last_failure } of agents) {
    const key = `agent_${id}`;
    const todo = (claims.find(({ expires_at }) => expires_at <= now) ?? claims[0])?.todo;
    if (state === 'silent') {
      const work = turn && turn.kind !== 'todo' ? `the ${turn.kind}` : todo ? `Todo "${todo}"` : 'its turn';
      yield { key, label: 'went silent', what: `Agent "${id}" let its lease on ${work} run out.`, heard_at, todo };
    } else if (state === 'failing') {
      const what = `Agent "${id}" has failed ${plural(failed_turns, 'turn')} in a row. ${last_failure}`;
      yield { key, label: 'failing', what, heard_at, todo };
    }
  }
}

function* workTroubles(g: GoalState, { unpushed, failing_base }: GoalStatus): Generator<TroubleInGoal> {
  for (const { id, evidence } of g.todos.values())
    for (const ref of evidence.filter(({ check, result }) => check && result === 'failed'))
      yield { key: ref.id, label: 'check failed', what: `Todo "${id}": ${ref.summary}`, todo: id, url: ref.url };
  for (const { id, state, dismissed, ci, url } of g.pulls.values()) {
    if (state !== 'open' || dismissed || ci?.status !== 'failed') continue;
    const what = `CI fails on PR #${id}${ci.failed?.length ? `: ${oneLine(ci.failed.join(', '))}` : '.'}`;
    yield { key: `pr_${id}`, label: 'CI failed', what, url: ci.url ?? url };
  }
  if (failing_base) {
    const what = `${g.goal.base} fails the checks by itself at ${failing_base.slice(0, 8)}, so it is not merged in.`;
    yield { key: 'base', label: 'base fails', what };
  }
  if (unpushed) {
    const what = `The code of ${quotedIds(unpushed.todos)} had reached no remote when it was checked.`;
    yield { key: 'unpushed', label: 'not pushed', what };
  }
}

/** `g` is unset for a Goal whose records cannot be read. */
export function troublesOf(status: GoalStatus, g: GoalState | undefined, agents: AgentRow[], now: string): Trouble[] {
  const broken = (status.problems ?? []).map((problem, index) => ({
    key: `problem_${index}`,
    label: 'broken record',
    what: describeProblem(problem),
  }));
  const found = g && g.goal.status !== 'closed' ? [...agentTroubles(agents, now), ...workTroubles(g, status)] : broken;
  return found.map((trouble) => ({ goal_id: status.goal_id, ...trouble }));
}
