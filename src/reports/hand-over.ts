import { findingFor } from '../core/goal/audit.ts';
import { linesInWords } from '../core/goal/change.ts';
import { dollars } from '../core/limits/usage.ts';
import type { AcceptanceItem, Gate, Goal, SteeringRequest } from '../core/model.ts';
import { evidenceText, PROOF_TEXT, reviewText, todoLabel } from '../core/proof/label.ts';
import { outcomeInWords } from '../core/steering/words.ts';
import { plural } from '../core/text.ts';
import { msBetween, span, toMinute } from '../core/time.ts';
import { wholeNote } from '../core/todo/note.ts';
import type { TodoView } from '../core/todo/view.ts';
import { handOverMarkdown } from '../render/hand-over.ts';
import { code, link, list, text } from '../render/markdown.ts';
import { changedChecksParts, findingText } from '../render/proof.ts';
import { proofLines } from '../render/todo-proof.ts';
import type { GoalReport } from './goal-report.ts';
import { USES, type Use, useInWords } from './timeline.ts';

/** The record is for reading. The JSON form has everything. */
const MOST = { entries: 50, notes: 5, text: 1500 };

const when = (time: string) => `${toMinute(time)} UTC`;
const prose = (value: string) => text(value, MOST.text);
const section = (title: string, ...parts: string[]) => (parts.some(Boolean) ? [`### ${title}`, ...parts] : []);
const table = (head: string[], rows: string[][]) =>
  [head, head.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n');
const nested = (first: string, rest: (string | false | undefined)[]) => [first, ...rest.filter(Boolean)].join('\n  - ');

function decision({ id, question, answer, opened_at, blocks }: Gate): string {
  const asked = `${code(id)} ${prose(question)}`;
  if (!answer) return `${asked} (withdrawn)`;
  const took = opened_at ? `, after ${span(msBetween(opened_at, answer.at))}` : '';
  return nested(asked, [
    `**${text(answer.choice)}**, ${link(`by ${text(answer.by)}`, answer.url)}, ${when(answer.at)}${took}`,
    answer.instead && `Instead: ${prose(answer.instead)}`,
    answer.note && `Reason: ${prose(answer.note)}`,
    blocks.length > 0 && `Bears on ${blocks.slice(0, 10).map(code).join(', ')}${blocks.length > 10 ? ' and more' : ''}`,
  ]);
}

/** Where a Todo's code is. Landing makes a new commit, and deletes the branch that the work was done on. */
function placeOf({ branch, code }: TodoView, into: string | undefined) {
  const place =
    into && code?.merged ? { branch: into, commit: code.merged } : { ...code, branch: branch ?? code?.branch };
  return [place.branch && `branch ${place.branch}`, place.commit && `commit ${place.commit.slice(0, 8)}`];
}

function work(todo: TodoView, into: string | undefined): string {
  const label = todoLabel(todo);
  const facts = [
    todo.why?.replace(/^is | \(.*\)$/gs, '') ??
      (todo.state === 'claimed' ? `held by ${todo.claim?.agent_id}` : todo.state.replace('_', ' ')),
    todo.successor && `by ${todo.successor}`,
    label && PROOF_TEXT[label],
    todo.review && reviewText(todo.review),
    ...placeOf(todo, into),
    todo.pr && `PR ${todo.pr}`,
  ];
  const earlier = todo.notes.length - MOST.notes;
  return nested(`${code(todo.id)} ${text(todo.title)} (${text(facts.filter(Boolean).join(', '))})`, [
    earlier > 0 && `${plural(earlier, 'earlier note')}: ${code(`loopx todo show ${todo.id}`)}`,
    ...todo.notes
      .slice(-MOST.notes)
      .map(wholeNote)
      .map(({ by, at, text: note, quoted }) => `${text(by)}${quoted ? ' (quoted)' : ''}, ${when(at)}: ${prose(note)}`),
    ...proofLines(todo, MOST.entries),
    todo.summary && `Result: ${prose(todo.summary)}`,
  ]);
}

const request = (each: SteeringRequest) =>
  nested(`${link(text(each.by), each.url)}, ${when(each.at)}: ${prose(each.text)}`, [prose(outcomeInWords(each))]);

function acceptance(item: AcceptanceItem, goal: Goal): string {
  const finding = findingFor({ goal }, item);
  return nested(`${prose(item.text)}${item.check ? ` (check ${code(item.check)})` : ''}`, [
    finding && findingText(finding),
  ]);
}

function evidence({ evidence: records, todos, offered_commit }: GoalReport): string[] {
  // Each landing outdates the runs before it, so those of a check that has run on the offer since say nothing more.
  const repeated = new Set(records.flatMap(({ check, fresh }) => (offered_commit && fresh && check) || []));
  const all = records.filter(({ check, fresh, proves }) => fresh !== false || proves || !repeated.has(check ?? ''));
  const earlier = records.length - all.length;
  const todosById = new Map(todos.map((todo) => [todo.id, todo]));
  const rows = all
    .slice(-MOST.entries)
    .map(({ at, todo, summary, url, commit, fresh, ...record }) => [
      when(at),
      todo ? code(todo) : 'the Goal',
      evidenceText(record, todosById.get(todo ?? '')),
      link(text(summary, 200), url),
      [
        commit && code(commit.slice(0, 8)),
        fresh === undefined ? '' : fresh ? 'fresh' : offered_commit ? 'earlier' : 'stale',
      ]
        .join(' ')
        .trim(),
    ]);
  if (rows.length === 0) return ['None was recorded.'];
  return [
    `${all.length > rows.length ? `The last ${rows.length} of ${all.length} records. ` : ''}Fresh evidence saw ${offered_commit ? `the commit on offer, ${code(offered_commit.slice(0, 8))}` : 'the code of the work tree in which this page was made'}, or the head of its PR.${earlier ? ` The same checks ran ${plural(earlier, 'time')} on earlier commits.` : ''}`,
    table(['When', 'For', 'Proof', 'What', 'Code'], rows),
  ];
}

function time({ timeline: { from, to, spans, seconds } }: GoalReport): string[] {
  const total = msBetween(from, to);
  const rows = (Object.keys(USES) as Use[])
    .filter((use) => seconds[use] > 0)
    .map((use) => [
      useInWords(use, spans),
      span(seconds[use] * 1000),
      `${Math.round((seconds[use] * 100_000) / total)}%`,
    ]);
  return [
    `${span(total)} from ${when(from)} to ${when(to)}.`,
    rows.length ? table(['Use', 'Time', 'Share'], rows) : '',
  ];
}

function costs({ usage_by_role: rows }: GoalReport): string[] {
  const cells = rows.map(({ role, agent, model, turns, cost_usd, unmetered_turns, input_tokens, output_tokens }) => [
    role,
    text(model ? `${agent}:${model}` : agent),
    String(turns),
    cost_usd === undefined
      ? 'unknown'
      : `${dollars(cost_usd)}${unmetered_turns ? `, and unknown for ${unmetered_turns}` : ''}`,
    (input_tokens ?? output_tokens) === undefined
      ? 'unknown'
      : ((input_tokens ?? 0) + (output_tokens ?? 0)).toLocaleString('en'),
  ]);
  return cells.length ? [table(['Role', 'Agent', 'Turns', 'Cost', 'Tokens'], cells)] : [];
}

function status({ status, outcome, reason }: GoalReport['goal']): string {
  // A closed Goal's stored reason starts with its outcome.
  const why = outcome ? reason?.replace(new RegExp(`^${outcome}(: |$)`), '') : reason;
  return `${status}${outcome ? `, ${outcome}` : ''}${why ? ` (${prose(why)})` : ''}`;
}

/** The hand-over, and below it the record. */
export function reportMarkdown(report: GoalReport): string {
  const { goal, now, next_actor: next, change } = report;
  const many = (items: string[]) => list(items, MOST.entries);
  const works = (todos: TodoView[]) => many(todos.map((todo) => work(todo, goal.into)));
  const waits = report.waiting_on.map(
    ({ who, what, since, delivery }) =>
      `${text(who)}, for ${span(msBetween(since, now))}${delivery ? ` (${link(delivery.status, delivery.url)})` : ''}: ${text(what)}`,
  );
  return [
    `# Hand-over: ${goal.id}`,
    handOverMarkdown(report.hand_over),
    '## The record',
    list([
      `Status: ${status(goal)}`,
      ...(goal.status === 'closed' ? [] : [`Stopped at: ${text(report.stopped_at)}`]),
      ...(next.kind === 'none' ? [] : [`Acts next: ${text(next.who)}`]),
      ...(goal.stop_condition ? [`Stop condition: ${prose(goal.stop_condition)}`] : []),
      `As of ${when(now)}, state revision ${code(report.revision.slice(0, 8))}`,
    ]),
    ...changedChecksParts(report.changed_checks),
    ...section('Waiting for', many(waits)),
    ...section(
      'The request',
      many([acceptance({ text: goal.objective }, goal), ...(goal.requests ?? []).map(request)]),
    ),
    ...section('Acceptance', many(goal.acceptance.map((item) => acceptance(item, goal)))),
    ...section(
      'Decisions',
      many(
        report.gates
          .filter(({ status }) => status !== 'open')
          .map(decision)
          .reverse(),
      ),
    ),
    ...section('The planner assumed', many((goal.assumptions ?? []).map(prose))),
    ...section(
      'Notes',
      many((goal.notes ?? []).map(({ by, at, text: note }) => `${text(by)}, ${when(at)}: ${prose(note)}`).reverse()),
    ),
    ...section(
      'The most changed files',
      many((change?.largest ?? []).map((file) => `${code(file.path)} ${linesInWords(file)}`)),
    ),
    ...section('Open work', works(report.todos.filter(({ finished_at }) => !finished_at))),
    ...section('Finished work, latest first', works(report.todos.filter(({ finished_at }) => finished_at))),
    ...section('Evidence', ...evidence(report)),
    ...section('Cost by role and model', ...costs(report)),
    ...section('Where the time went', ...time(report)),
  ]
    .filter(Boolean)
    .join('\n\n');
}
