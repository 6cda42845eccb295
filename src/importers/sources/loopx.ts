import { textOf } from '../../core/shape.ts';
import { plural } from '../../core/text.ts';
import { priorityOf, takeField, timeOf } from '../fields.ts';
import type { Item, SourceFile, Tracker } from '../tracker.ts';
import { splitFrontMatter } from './front-matter.ts';

const ARCHIVE = /todo archive|work archive|completed (archive|work)|完成归档|待办归档/i;
const FOR_USER = /user todo|owner (review )?reading queue/i;
const FOR_AGENT = /(agent|codex) todo/i;
const CHECKBOX = /^\s*[-*]\s+\[([ xX-])\]\s+(.+)$/;
const METADATA = /^\s+<!--\s*loopx:(.*)-->\s*$/;

interface Entry {
  where: string;
  mark: string;
  text: string;
  forUser: boolean;
  fields: Record<string, unknown>;
}

/** Reads one Goal's ACTIVE_GOAL_STATE.md: checkboxes under known headings, each with a comment of URL-encoded fields. */
export function readLoopx({ path, text }: SourceFile): Tracker {
  const tracker: Tracker = { items: [], findings: [] };
  const entries: Entry[] = [];
  let line = 1;
  for (const section of text.replaceAll('\u00a0', ' ').split(/^(?=## )/m)) {
    const [first = '', ...lines] = section.split('\n');
    const heading = first.startsWith('## ') ? first.slice(3).trim() : '';
    const content = heading ? lines.join('\n').trim() : splitFrontMatter(section).body.replace(/^# .*/m, '').trim();
    const boxes = lines.filter((each) => CHECKBOX.test(each)).length;
    if ([ARCHIVE, FOR_USER, FOR_AGENT].some((kind) => kind.test(heading))) {
      entries.push(...entriesOf(lines, FOR_USER.test(heading), (index) => `${path}:${line + 1 + index}`, tracker));
    } else if (heading.toLowerCase() === 'objective') tracker.objective = content;
    else if (content)
      tracker.findings.push({
        kind: 'not_work',
        where: `${path}:${line}`,
        message: `the section "${heading}"${boxes ? `, with ${plural(boxes, 'checkbox line')}` : ''}`,
      });
    line += lines.length;
  }
  tracker.items = entries.map(itemOf);
  addDependencies(tracker.items);
  return tracker;
}

function entriesOf(
  lines: string[],
  forUser: boolean,
  whereIs: (index: number) => string,
  { findings }: Tracker,
): Entry[] {
  const entries: Entry[] = [];
  for (const [index, line] of lines.entries()) {
    const [, mark, text] = CHECKBOX.exec(line) ?? [];
    const metadata = METADATA.exec(line)?.[1];
    const last = entries.at(-1);
    if (mark && text) entries.push({ where: whereIs(index), mark, text: text.trim(), forUser, fields: {} });
    else if (last && metadata) Object.assign(last.fields, parseMetadata(metadata));
    else if (last && /^\s+\S/.test(line)) last.text += ` ${line.trim()}`;
    else if (line.trim())
      findings.push({ kind: 'not_work', where: whereIs(index), message: 'a line that is no checkbox' });
  }
  return entries;
}

/** Reads `a=1 b=x%20y`. Unlike in a query string, spaces separate the pairs, and `+` and `&` are ordinary characters. */
function parseMetadata(metadata: string): Record<string, string> {
  const pairs = metadata.replace(/[+&]/g, encodeURIComponent).split(/\s+/);
  return Object.fromEntries(new URLSearchParams(pairs.filter((pair) => pair.includes('=')).join('&')));
}

function itemOf({ where, mark, text, forUser, fields: otherFields }: Entry): Item {
  const field = (key: string) => takeField(otherFields, key, textOf) ?? '';
  const matched = (key: string, pattern: RegExp) =>
    takeField(otherFields, key, (value) => pattern.exec(textOf(value))?.[1]);
  const [, tag, title = text] = /^\[(P[0-4])\]\s*(.+)$/i.exec(text) ?? [];
  const sourceStatus = field('status').toLowerCase() || (mark === ' ' ? 'open' : mark === '-' ? 'deferred' : 'done');
  const awaitedTodo = matched('resume_when', /^todo_done:(.+)$/);
  const pr = matched('resume_when', /^pr_merged:#(\d+)$/);
  const isWork = !['continuous_monitor', 'blocker'].includes(textOf(otherFields.task_class));
  const agentsMayTake =
    isWork && !forUser && (sourceStatus === 'open' || (sourceStatus === 'deferred' && Boolean(awaitedTodo ?? pr)));
  const at = timeOf(otherFields.updated_at);
  return {
    // A checkbox written by hand has no id, and its text is all that identifies it.
    source: field('todo_id') || title.slice(0, 120),
    where,
    title,
    body: '',
    status: sourceStatus === 'done' ? 'done' : agentsMayTake ? 'open' : 'held',
    sourceStatus,
    priority: priorityOf(tag),
    labels: [],
    depends_on: awaitedTodo ? [awaitedTodo] : [],
    defer_until: pr && `pr_merged:${pr}`,
    successor: field('superseded_by') || undefined,
    gate:
      forUser || textOf(otherFields.task_class).startsWith('user_')
        ? { blocks: [], blocksGoal: otherFields.global_gate === 'true' }
        : undefined,
    notes: [field('note'), field('reason')].map((text) => ({ at, text })),
    summary: field('evidence'),
    finished_at: takeField(otherFields, 'completed_at', timeOf),
    otherFields,
  };
}

/**
 * LoopX says in two more ways that B waits for A: A names B in `unblocks_todo_id`, or A is a question whose
 * `decision_scope` is among B's `required_decision_scopes`.
 */
function addDependencies(items: Item[]): void {
  const unfinished = items.filter((item) => item.status !== 'done');
  const requiredScopes = (item: Item) => textOf(item.otherFields.required_decision_scopes).split(',').filter(Boolean);
  for (const item of unfinished) {
    const { unblocks_todo_id: id, decision_scope: scope } = item.otherFields;
    if (!id && !scope) continue;
    for (const target of unfinished) {
      if (target.source !== id && !(item.gate && requiredScopes(target).includes(textOf(scope)))) continue;
      if (item.gate && item.sourceStatus === 'open') item.gate.blocks.push(target.source);
      else target.depends_on.push(item.source);
      // It need not be held for a person: the dependency or Gate keeps it waiting for as long as it should.
      if (target.sourceStatus === 'blocked') target.status = 'open';
    }
  }
}
