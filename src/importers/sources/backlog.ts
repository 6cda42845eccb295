import { messageOf } from '../../core/errors.ts';
import { textOf } from '../../core/shape.ts';
import { listOf, priorityOf, takeField, timeOf } from '../fields.ts';
import type { Item, SourceFile, Tracker } from '../tracker.ts';
import { parseYamlFields, splitFrontMatter } from './front-matter.ts';

/** The folders that hold tasks. Where two files share an id, the earlier folder keeps it. */
const FOLDERS = ['tasks', 'completed', 'drafts', 'archive/tasks', 'archive/drafts'];

/** Reads the Markdown files of a Backlog.md folder, given the statuses that its configuration lists. */
export function readBacklog(files: SourceFile[], statuses: string[]): Tracker {
  const lastStatus = statuses.at(-1)?.toLowerCase() ?? 'done';
  const tracker: Tracker = { items: [], findings: [] };
  const folderIndex = (file: SourceFile) => FOLDERS.findIndex((folder) => file.path.startsWith(`${folder}/`));
  for (const file of files.toSorted((a, b) => folderIndex(a) - folderIndex(b))) {
    const folder = FOLDERS[folderIndex(file)];
    if (!folder || /(^|\/)readme\.md$/i.test(file.path)) {
      tracker.findings.push({ kind: 'not_work', where: file.path, message: 'a document, not a task' });
      continue;
    }
    try {
      tracker.items.push(itemOf(file, folder, lastStatus));
    } catch (error) {
      tracker.findings.push({ kind: 'unreadable', where: file.path, message: messageOf(error).split('\n')[0] ?? '' });
    }
  }
  resolveLinks(tracker.items);
  return tracker;
}

function itemOf(file: SourceFile, folder: string, lastStatus: string): Item {
  const { frontMatter, body } = splitFrontMatter(file.text);
  const otherFields = parseYamlFields(frontMatter ?? '');
  const text = (key: string) => takeField(otherFields, key, textOf) ?? '';
  const list = (key: string) => (takeField(otherFields, key, listOf) ?? []).map(textOf);
  const source = text('id');
  if (!source) throw new Error('no id in the front matter');

  const [afterNotes, notes] = extractSection(body, 'Implementation Notes', 'SECTION:NOTES');
  const [afterSummary, summary] = extractSection(afterNotes, 'Final Summary', 'SECTION:FINAL_SUMMARY');
  const [remainder, comments] = extractSection(afterSummary, 'Comments', 'COMMENTS');
  const sourceStatus = text('status').toLowerCase();
  const updatedAt = timeOf(otherFields.updated_date);
  return {
    source,
    where: file.path,
    title: text('title'),
    body: remainder.replace(/^<!-- [A-Z_:]+:(?:BEGIN|END) -->\n?/gm, '').trim(),
    status: statusOf(sourceStatus, folder, lastStatus),
    sourceStatus: `${sourceStatus || 'no status'} in ${folder}`,
    priority: takeField(otherFields, 'priority', priorityOf),
    labels: list('labels'),
    depends_on: list('dependencies'),
    parent: text('parent_task_id') || undefined,
    notes: [{ at: updatedAt, text: notes }, ...commentsOf(comments)],
    summary,
    created_at: takeField(otherFields, 'created_date', timeOf),
    finished_at: takeField(otherFields, 'completed_date', timeOf) ?? updatedAt,
    otherFields,
  };
}

/** A project names its own statuses, and Backlog.md counts the last of them as finished. */
function statusOf(status: string, folder: string, lastStatus: string): Item['status'] {
  if (/^(won.?t (do|fix)|cancell?ed|rejected)$/.test(status)) return 'dropped';
  if (status === lastStatus || status === 'done' || folder === 'completed') return 'done';
  if (folder.startsWith('archive')) return 'dropped';
  return folder === 'drafts' || /^(draft|blocked|on hold)$/.test(status) ? 'held' : 'open';
}

/** Returns the text without the section between `MARKER:BEGIN` and `MARKER:END`, and that section's content. */
function extractSection(text: string, heading: string, marker: string): [string, string] {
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

/** A link may spell an id with an older prefix or padding: `task-7`, `7` and `BACK-007` are one task. `draft-7` is another. */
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
