import { messageOf } from '../../core/errors.ts';
import { isRecord, textOf } from '../../core/shape.ts';
import { listOf, paragraphs, priorityOf, section, takeField, timeOf } from '../fields.ts';
import type { Item, SourceFile, Tracker } from '../tracker.ts';

/** Any other status (blocked, deferred, pinned, a custom one) keeps an issue out of `bd ready`, and so is held. */
const STATUS = new Map<string, Item['status']>([
  ['open', 'open'],
  ['in_progress', 'open'],
  ['hooked', 'open'],
  ['closed', 'done'],
  ['tombstone', 'dropped'],
]);
const BLOCKING_LINKS = new Set(['blocks', 'blocked-by', 'waits-for', 'conditional-blocks']);
/** Beads also stores its agents, mail and other internal records as issues. No agent should pick those up as work. */
const INTERNAL_TYPES = new Set(['agent', 'role', 'rig', 'message', 'event', 'gate', 'molecule', 'merge-request']);
/** Beads computes these from the lists that we do read. */
const REDUNDANT_FIELDS = ['_type', 'dependency_count', 'dependent_count', 'comment_count'];

/** Reads the JSON Lines that `bd export` writes. */
export function readBeads({ path, text }: SourceFile): Tracker {
  const tracker: Tracker = { items: [], findings: [] };
  for (const [index, line] of text.split('\n').entries()) {
    if (!line.trim()) continue;
    const where = `${path}:${index + 1}`;
    try {
      const fields: unknown = JSON.parse(line);
      if (!isRecord(fields)) throw new Error('the line is not a JSON object');
      if ((fields._type ?? 'issue') === 'issue') tracker.items.push(itemOf(fields, where));
      else tracker.findings.push({ kind: 'not_work', where, message: `a ${textOf(fields._type)} record` });
    } catch (error) {
      tracker.findings.push({ kind: 'unreadable', where, message: messageOf(error) });
    }
  }
  return tracker;
}

function itemOf(otherFields: Record<string, unknown>, where: string): Item {
  const text = (key: string) => takeField(otherFields, key, textOf) ?? '';
  const list = (key: string) => takeField(otherFields, key, listOf) ?? [];
  const source = text('id');
  if (!source) throw new Error('the issue has no id');
  for (const key of REDUNDANT_FIELDS) delete otherFields[key];

  const sourceStatus = text('status').toLowerCase() || 'open';
  const status = STATUS.get(sourceStatus) ?? 'held';
  const until = takeField(otherFields, 'defer_until', timeOf);
  const isWork =
    !INTERNAL_TYPES.has(textOf(otherFields.issue_type)) &&
    !otherFields.ephemeral &&
    !otherFields.is_template &&
    !otherFields.pinned;
  const links = list('dependencies')
    .map((link) => (isRecord(link) ? link : { depends_on_id: link }))
    .map((link) => ({ type: textOf(link.type) || 'blocks', to: textOf(link.depends_on_id) }));
  const parent = links.find((link) => link.type === 'parent-child');
  // A dependency or a parent has a place of its own. Any other link is named in the body.
  const others = links.filter((link) => link !== parent && link.type !== 'blocks');
  if (others.length > 0) otherFields.links = others.map((link) => `${link.type} ${link.to}`);
  if (otherFields.parent === parent?.to) delete otherFields.parent;

  const comments = list('comments').map((comment) => (isRecord(comment) ? comment : { text: comment }));
  return {
    source,
    where,
    title: text('title'),
    body: paragraphs(
      text('description'),
      section('Design', text('design')),
      section('Acceptance criteria', text('acceptance_criteria')),
    ),
    status: sourceStatus === 'deferred' && until ? 'open' : status === 'open' && !isWork ? 'held' : status,
    sourceStatus,
    defer_until: until && `at:${until}`,
    priority: takeField(otherFields, 'priority', priorityOf),
    labels: list('labels').map(textOf),
    depends_on: links.filter((link) => BLOCKING_LINKS.has(link.type)).map((link) => link.to),
    parent: parent?.to,
    notes: [
      { at: timeOf(otherFields.updated_at), text: text('notes') },
      ...comments.map(({ created_at, author, text }) => ({
        at: timeOf(created_at),
        by: textOf(author),
        text: textOf(text),
      })),
    ],
    summary: text('close_reason'),
    created_at: takeField(otherFields, 'created_at', timeOf),
    finished_at: takeField(otherFields, 'closed_at', timeOf),
    otherFields,
  };
}
