import { messageOf } from '../../core/errors.ts';
import type { Item, SourceFile, Tracker } from '../tracker.ts';
import { listOf, priorityOf, take, textOf, timeOf } from '../tracker.ts';
import { fieldsOf, splitFrontMatter } from './front-matter.ts';

/** The folders that hold tasks. Where two files share an id, the earlier folder keeps it. */
const FOLDERS = ['tasks', 'completed', 'drafts', 'archive/tasks', 'archive/drafts'];

/** Reads the Markdown files of a Backlog.md folder, given the statuses that its configuration lists. */
export function readBacklog(files: SourceFile[], statuses: string[]): Tracker {
  const last = statuses.at(-1)?.toLowerCase() ?? 'done';
  const tracker: Tracker = { items: [], findings: [] };
  const folderOf = (file: SourceFile) => FOLDERS.findIndex((folder) => file.path.startsWith(`${folder}/`));
  for (const file of files.toSorted((a, b) => folderOf(a) - folderOf(b))) {
    const folder = FOLDERS[folderOf(file)];
    if (!folder || /(^|\/)readme\.md$/i.test(file.path)) {
      tracker.findings.push({ kind: 'not_work', where: file.path, message: 'a document, not a task' });
      continue;
    }
    try {
      tracker.items.push(itemOf(file, folder, last));
    } catch (error) {
      tracker.findings.push({ kind: 'unreadable', where: file.path, message: messageOf(error).split('\n')[0] ?? '' });
    }
  }
  resolveLinks(tracker.items);
  return tracker;
}

function itemOf(file: SourceFile, folder: string, lastStatus: string): Item {
  const { head, body } = splitFrontMatter(file.text);
  const rest = fieldsOf(head ?? '');
  const text = (key: string) => take(rest, key, textOf) ?? '';
  const list = (key: string) => (take(rest, key, listOf) ?? []).map(textOf);
  const source = text('id');
  if (!source) throw new Error('no id in the front matter');

  const [afterNotes, notes] = cut(body, 'Implementation Notes', 'SECTION:NOTES');
  const [afterSummary, summary] = cut(afterNotes, 'Final Summary', 'SECTION:FINAL_SUMMARY');
  const [remainder, comments] = cut(afterSummary, 'Comments', 'COMMENTS');
  const was = text('status').toLowerCase();
  const changed = timeOf(rest.updated_date);
  return {
    source,
    where: file.path,
    title: text('title'),
    body: remainder.replace(/^<!-- [A-Z_:]+:(?:BEGIN|END) -->\n?/gm, '').trim(),
    status: statusOf(was, folder, lastStatus),
    was: `${was || 'no status'} in ${folder}`,
    priority: take(rest, 'priority', priorityOf),
    labels: list('labels'),
    depends_on: list('dependencies'),
    parent: text('parent_task_id') || undefined,
    notes: [{ at: changed, text: notes }, ...commentsOf(comments)],
    summary,
    created_at: take(rest, 'created_date', timeOf),
    finished_at: take(rest, 'completed_date', timeOf) ?? changed,
    rest,
  };
}

/** A project names its own statuses, and Backlog.md counts the last of them as finished. */
function statusOf(status: string, folder: string, lastStatus: string): Item['status'] {
  if (/^(won.?t (do|fix)|cancell?ed|rejected)$/.test(status)) return 'dropped';
  if (status === lastStatus || status === 'done' || folder === 'completed') return 'done';
  if (folder.startsWith('archive')) return 'dropped';
  return folder === 'drafts' || /^(draft|blocked|on hold)$/.test(status) ? 'held' : 'open';
}

/** Lifts out a marked section: the text without it, and its content. An unmarked one stays in the body. */
function cut(text: string, heading: string, marker: string): [string, string] {
  const section = new RegExp(
    `(?:^## ${heading}\\s*)?^<!-- ${marker}:BEGIN -->$([^]*?)^<!-- ${marker}:END -->\\s*`,
    'mi',
  );
  return [text.replace(section, ''), section.exec(text)?.[1]?.trim() ?? ''];
}

/** Comments alternate between a header and a text, with `---` after each. Any other form is kept whole. */
function commentsOf(section: string): Item['notes'] {
  const parts = section.split(/^---$/m);
  if (parts.length % 2 === 0 || parts.at(-1)?.trim()) return [{ text: section }];
  const field = (header: string, name: string) => new RegExp(`^${name}: *(.*)$`, 'm').exec(header)?.[1];
  return parts.flatMap((text, index) => {
    const header = index % 2 === 1 ? parts[index - 1] : undefined;
    return header ? { by: field(header, 'author'), at: timeOf(field(header, 'created')), text: text.trim() } : [];
  });
}

/** Links outlive a change of prefix or padding: `task-7`, `7` and `BACK-007` are one task. A draft is not. */
function resolveLinks(items: Item[]): void {
  const key = (id: string) => id.toLowerCase().replace(/^(?!draft-)[a-z]+-|(?<!\d)0+(?=\d)/g, '');
  const byKey = new Map(items.toReversed().map((item) => [key(item.source), item.source]));
  const known = new Set(items.map((item) => item.source));
  const resolve = (id: string) => (known.has(id) ? id : (byKey.get(key(id)) ?? id));
  for (const item of items) {
    item.depends_on = item.depends_on.map(resolve);
    item.parent &&= resolve(item.parent);
  }
}
