import { messageOf } from '../../core/errors.ts';
import type { Item, SourceFile, Tracker } from '../tracker.ts';
import { isRecord, listOf, paragraphs, priorityOf, take, textOf, timeOf } from '../tracker.ts';

/** Any other status (blocked, deferred, pinned, a custom one) keeps an issue out of `bd ready`, and so is held. */
const STATUS = new Map<string, Item['status']>([
  ['open', 'open'],
  ['in_progress', 'open'],
  ['hooked', 'open'],
  ['closed', 'done'],
  ['tombstone', 'dropped'],
]);
const BLOCKING = new Set(['blocks', 'blocked-by', 'waits-for', 'conditional-blocks']);
/** Beads also stores its agents, mail and other machinery as issues. No agent should pick those up as work. */
const MACHINERY = new Set(['agent', 'role', 'rig', 'message', 'event', 'gate', 'molecule', 'merge-request']);
/** Beads computes these from the lists that we do read. */
const DERIVED = ['_type', 'dependency_count', 'dependent_count', 'comment_count'];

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

function itemOf(rest: Record<string, unknown>, where: string): Item {
  const text = (key: string) => take(rest, key, textOf) ?? '';
  const list = (key: string) => take(rest, key, listOf) ?? [];
  const section = (heading: string, body: string) => body && `## ${heading}\n\n${body}`;
  const source = text('id');
  if (!source) throw new Error('the issue has no id');
  for (const key of DERIVED) delete rest[key];

  const was = text('status').toLowerCase() || 'open';
  const status = STATUS.get(was) ?? 'held';
  const until = take(rest, 'defer_until', timeOf);
  const isWork = !MACHINERY.has(textOf(rest.issue_type)) && !rest.ephemeral && !rest.is_template && !rest.pinned;
  const links = list('dependencies').map((link) => (isRecord(link) ? link : { depends_on_id: link }));
  const typed = links.map((link) => ({ type: textOf(link.type) || 'blocks', to: textOf(link.depends_on_id) }));
  const parent = typed.find((link) => link.type === 'parent-child');
  const others = typed.filter((link) => link !== parent && link.type !== 'blocks');
  if (others.length > 0) rest.links = others.map((link) => `${link.type} ${link.to}`);
  if (rest.parent === parent?.to) delete rest.parent;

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
    status: was === 'deferred' && until ? 'open' : status === 'open' && !isWork ? 'held' : status,
    was,
    until: until && `at:${until}`,
    priority: take(rest, 'priority', priorityOf),
    labels: list('labels').map(textOf),
    depends_on: typed.filter((link) => BLOCKING.has(link.type)).map((link) => link.to),
    parent: parent?.to,
    notes: [
      { at: timeOf(rest.updated_at), text: text('notes') },
      ...comments.map(({ created_at, author, text }) => ({
        at: timeOf(created_at),
        by: textOf(author),
        text: textOf(text),
      })),
    ],
    summary: text('close_reason'),
    created_at: take(rest, 'created_at', timeOf),
    finished_at: take(rest, 'closed_at', timeOf),
    rest,
  };
}
