import type { previewPlan } from '../../app/goal/goal.ts';
import { verdictInWords } from '../../core/goal/audit.ts';
import type { Goal } from '../../core/model.ts';
import { outcomeInWords } from '../../core/steering/words.ts';
import { oneLine } from '../../core/text.ts';
import { fields, table } from '../../render/layout.ts';
import type { Paint } from '../../render/paint.ts';

export const goalInFull = ({ goal }: { goal: Goal }, paint: Paint) =>
  `${paint.bold(goal.id)} (${goal.status}${goal.reason ? `: ${oneLine(goal.reason)}` : ''})\n${fields({
    Objective: goal.objective,
    Acceptance: goal.acceptance.map(({ text, check }) => `- ${text}${check ? ` (check: ${check})` : ''}`),
    Requests: goal.requests?.map((each) => `${oneLine(each.by)}: ${each.text}\n  ${outcomeInWords(each)}`),
    Assumptions: goal.assumptions?.map((text) => `- ${text}`),
    'Stop when': goal.stop_condition,
    Checks: goal.checks.join(', '),
    'Done when': goal.done_when,
    Quota: `${goal.quota.slots} in ${goal.quota.window}`,
    Card: Object.entries(goal.card ?? {}).map(([name, text]) => `${name}: ${text}`),
    Notes: goal.notes?.map(({ by, text }) => `${oneLine(by)}: ${text}`),
    Audit: goal.audit && [
      `as "${oneLine(goal.audit.by)}" reported it at ${goal.audit.at}`,
      ...goal.audit.findings.map((each) => `- ${oneLine(each.item)}\n  ${verdictInWords(each)}: ${oneLine(each.saw)}`),
    ],
  })}`;

type Preview = Awaited<ReturnType<typeof previewPlan>>;
type Applied = Pick<Preview, 'goal_id' | 'created' | 'applied' | 'not_in_plan'> &
  Partial<Pick<Preview, 'dry_run' | 'changes'>> & { changed: boolean };

const MOST_LISTED = 20;

function leftOutLines({ not_in_plan: todos }: Applied): string[] {
  if (todos.length === 0) return [];
  const rows = todos.slice(0, MOST_LISTED).map(({ id, title }) => [`  ${id}`, oneLine(title, 100)]);
  const more = todos.length > MOST_LISTED ? [`  and ${todos.length - MOST_LISTED} more`] : [];
  return [
    'These open Todos are not in the plan, and stay. "loopx todo drop ID..." gives them up.',
    table(rows),
    ...more,
  ];
}

export function appliedText(result: Applied, paint: Paint): string {
  const { goal_id, created, changed, applied, dry_run, changes = [] } = result;
  const verb = dry_run
    ? created
      ? 'Would create'
      : changes.length
        ? 'Would update'
        : 'Nothing to change in'
    : created
      ? 'Created'
      : changed
        ? 'Updated'
        : 'Nothing to change in';
  const kept = applied.kept ? `, ${applied.kept} finished and left as they are` : '';
  const rows = changes.map(({ action, kind, id, text, fields }) => [
    `  ${action} ${kind}`,
    id,
    fields.length ? fields.join(', ') : oneLine(text, 100),
  ]);
  return [
    `${verb} Goal ${paint.bold(goal_id)}: ${applied.added} added, ${applied.changed} changed${kept}.`,
    ...(rows.length ? [table(rows)] : []),
    ...leftOutLines(result),
    dry_run ? 'Nothing was written.' : `Next: ${paint.cyan('loopx status')}`,
  ].join('\n');
}
