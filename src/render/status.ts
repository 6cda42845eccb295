import type { TodoState } from '../core/frontier.ts';
import { describeUsage } from '../core/limits/usage.ts';
import { PROOF_TEXT } from '../core/proof/label.ts';
import type { AgentStatus, GoalStatus } from '../core/status.ts';
import { listed, oneLine, quotedIds } from '../core/text.ts';
import { msBetween, span, toMinute } from '../core/time.ts';
import type { NextActor, Wait } from '../core/wait/waits.ts';
import { fields, table } from './layout.ts';
import type { Paint } from './paint.ts';
import { cell } from './width.ts';

const MARKS: Record<TodoState, [mark: string, colour: keyof Paint]> = {
  done: ['✓', 'green'],
  ready: ['○', 'cyan'],
  claimed: ['●', 'cyan'],
  in_review: ['◐', 'yellow'],
  blocked: ['■', 'yellow'],
  deferred: ['…', 'dim'],
  superseded: ['→', 'dim'],
  dropped: ['×', 'dim'],
};

export function stateText({ state, claim, why, proof, pr }: GoalStatus['todos'][number]): string {
  const detail = why?.replace(/^is /, '').replace(/ \(.*\)$/s, '');
  const base = state === 'claimed' ? `claimed by ${claim?.agent_id}` : (detail ?? state.replace('_', ' '));
  return [
    base,
    ...(proof ? [PROOF_TEXT[proof]] : []),
    ...(pr ? [`PR #${pr}`] : []),
    ...(state === 'ready' && claim ? [`the lease of ${claim.agent_id} has ended`] : []),
  ].join(', ');
}

function tree({ todos, counts }: GoalStatus, paint: Paint): string[] {
  const hidden = Object.values(counts).reduce((sum, count) => sum + count, 0) - todos.length;
  const rows = todos.map((todo) => [
    `${MARKS[todo.state][0]} ${todo.id}`,
    cell(todo.title, 60),
    oneLine(stateText(todo), 100),
  ]);
  const colour = (cell: string, column: number, row: number) =>
    column === 1 ? cell : paint[MARKS[todos[row]?.state ?? 'done'][1]](cell);
  const totals = Object.entries(counts).flatMap(([state, count]) =>
    count ? `${count} ${state.replace('_', ' ')}` : [],
  );
  const lines = [
    ...(rows.length ? table(rows, colour).split('\n') : []),
    ...(hidden > 0 ? [paint.dim(`${hidden} more; in all ${totals.join(', ')}`)] : []),
  ];
  return lines.map((line, index) => `${paint.dim(index === lines.length - 1 ? '└─' : '├─')} ${line}`);
}

const sinceText = (since: string, now: string) => `since ${toMinute(since)} UTC (${span(msBetween(since, now))})`;

export function waitText(wait: Wait, now: string, paint: Paint): string {
  const { delivery } = wait;
  const reach = !delivery
    ? ''
    : delivery.status === 'delivered'
      ? `, ${paint.green('delivered')}${delivery.url ? ` ${oneLine(delivery.url)}` : ` by ${listed(delivery.posts?.map(({ channel }) => channel) ?? [])}`}`
      : `, ${paint.red('undelivered')}${delivery.error ? ` (${oneLine(delivery.error, 200)})` : ''}`;
  return `${paint.bold(oneLine(wait.who))} ${sinceText(wait.since, now)}${reach}\n  ${wait.kind === 'gate' && delivery ? `Gate ${wait.id}: ` : ''}${oneLine(wait.what, 200)}${wait.choices ? ` (${oneLine(wait.choices.join(' | '), 200)})` : ''}`;
}

export const nextText = ({ kind, who, action }: NextActor, paint: Paint) =>
  kind === 'none' ? undefined : `${oneLine(who)}: ${paint.cyan(oneLine(action, 1000))}`;

function agentText({ id, activity, turn, cadence_status }: AgentStatus, paint: Paint) {
  if (activity === 'idle' && cadence_status === 'unconfirmed')
    return paint.yellow(`the heartbeat cadence of "${id}" is unconfirmed`);
  if (activity !== 'lapsed' || !turn) return [];
  return paint.red(
    `${turn.runner ? 'the runner of ' : ''}"${id}" went silent on ${turn.todo ? `"${turn.todo}"` : `the ${turn.kind}`}; its lease ended at ${turn.expires_at}`,
  );
}

function goalText(goal: GoalStatus, now: string, paint: Paint): string {
  const { waiting_on: waits, unpushed } = goal;
  const title = `${paint.bold(goal.goal_id)} (${goal.outcome ? `closed, ${goal.outcome}` : goal.status})${goal.objective ? `: ${oneLine(goal.objective, 200)}` : ''}`;
  const summary = fields({
    'Stopped at': goal.status !== 'closed' && oneLine(goal.stopped_at, 400),
    'Waits for': [
      ...waits.slice(0, 6).map((wait) => waitText(wait, now, paint)),
      ...(waits.length > 6 ? [`and ${waits.length - 6} more`] : []),
    ],
    Agents: goal.agents.flatMap((agent) => agentText(agent, paint)),
    'Not pushed':
      unpushed && paint.yellow(`the code of ${quotedIds(unpushed.todos)} had reached no remote when it was checked`),
    'Lands on': goal.status !== 'closed' && goal.into,
    'Left out':
      goal.failing_base &&
      paint.yellow(`the base branch at ${goal.failing_base.slice(0, 10)}, which fails the checks by itself`),
    Spent: (goal.usage || goal.budget_usd !== undefined) && describeUsage(goal.usage, goal.budget_usd),
    Next: nextText(goal.next_actor, paint),
  });
  return [title, ...tree(goal, paint), ...(summary ? ['', summary] : [])].join('\n');
}

/** With more open Goals than this, each takes one line. */
const MOST_IN_FULL = 10;

const personWaitOf = ({ waiting_on }: GoalStatus) => waiting_on.find(({ delivery }) => delivery);

function goalRow(goal: GoalStatus, now: string): string[] {
  const total = Object.values(goal.counts).reduce((sum, count) => sum + count, 0);
  const wait = personWaitOf(goal) ?? goal.waiting_on[0];
  const undelivered = wait?.delivery && wait.delivery.status !== 'delivered' ? ', undelivered' : '';
  const waiting = wait && `waits for ${oneLine(wait.who, 40)} (${span(msBetween(wait.since, now))}${undelivered})`;
  const standing = [goal.status === 'active' ? '' : goal.status, waiting].filter(Boolean).join(', ');
  const progress = `${goal.counts.done ?? 0} of ${total} done`;
  return [goal.goal_id, cell(goal.objective ?? '', 40), progress, standing || oneLine(goal.stopped_at, 60)];
}

/** The Goals that wait for a person come last, where a terminal leaves them in view. */
function goalList(goals: GoalStatus[], now: string, paint: Paint): string {
  const sorted = goals.toSorted((a, b) => Number(!!personWaitOf(a)) - Number(!!personWaitOf(b)));
  const rows = table(sorted.map((goal) => goalRow(goal, now)));
  return `${rows}\nNext: ${paint.cyan('loopx status --goal-id ID')} shows one Goal in full`;
}

export const waysToStart = (paint: Paint) =>
  `${paint.cyan('loopx run "WHAT TO ACHIEVE"')}, or ${paint.cyan('loopx goal apply PLAN.yaml')}`;

/** Closed Goals take one line each while any is open. */
export function statusText({ goals, now }: { goals: GoalStatus[]; now: string }, paint: Paint): string {
  if (goals.length === 0) return `There is no Goal yet.\nNext: ${waysToStart(paint)}`;
  const brief = (goal: GoalStatus) => goal.status === 'closed' && goals.length > 1;
  const closed = goals.filter(brief).map((goal) => paint.dim(`${goal.goal_id} (closed, ${goal.outcome})`));
  const open = goals.filter((goal) => !brief(goal));
  const parts =
    open.length > MOST_IN_FULL
      ? [closed.join('\n'), goalList(open, now, paint)]
      : [...open.map((goal) => goalText(goal, now, paint)), closed.join('\n')];
  return parts.filter(Boolean).join('\n\n');
}
