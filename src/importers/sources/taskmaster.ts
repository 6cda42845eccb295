import { isRecord, textOf } from '../../core/shape.ts';
import { listOf, paragraphs, priorityOf, section, takeField } from '../fields.ts';
import type { ImportFinding, Item, Tracker } from '../tracker.ts';

/** The tag that Task Master starts with. A file from before it had tags counts as this one. */
const DEFAULT_TAG = 'master';

/** Task Master does not offer a task with any other status (blocked, deferred, review) as the next one, so it is held. */
const STATUS = new Map<string, Item['status']>([
  ['pending', 'open'],
  ['in-progress', 'open'],
  ['done', 'done'],
  ['completed', 'done'],
  ['cancelled', 'dropped'],
  ['canceled', 'dropped'],
]);
/** These only repeat where a subtask stands in the file. */
const REDUNDANT_FIELDS = ['parentId', 'parentTaskId', 'parentTask', 'isSubtask'];

/** A tag is one of the separate task lists in a file. Each numbers its tasks from 1. */
interface Tag {
  name: string;
  path: string;
  /** False where the project is working on another tag. */
  isActive: boolean;
  items: Item[];
  findings: ImportFinding[];
}

const hasTasks = (value: unknown): value is { tasks: unknown[] } => isRecord(value) && Array.isArray(value.tasks);

export const isTaskmasterJson = (json: unknown) =>
  hasTasks(json) || (isRecord(json) && Object.values(json).some(hasTasks));

/** Reads a parsed tasks.json, with or without tags. Given a `currentTag`, the unfinished tasks of other tags are held. */
export function readTaskmaster(path: string, json: unknown, currentTag?: string): Tracker {
  const lists = hasTasks(json) ? [[DEFAULT_TAG, json] as const] : Object.entries(isRecord(json) ? json : {});
  const hasCurrentTag = lists.some(([name]) => name === currentTag);
  const tracker: Tracker = { items: [], findings: [] };
  for (const [name, list] of lists) {
    if (!hasTasks(list)) {
      tracker.findings.push({ kind: 'unreadable', where: path, message: `the tag "${name}" has no list "tasks"` });
      continue;
    }
    const isActive = !hasCurrentTag || name === currentTag;
    readTasks(list.tasks, { name, path, isActive, items: tracker.items, findings: tracker.findings });
  }
  return tracker;
}

/** An id as it is known across tags: `12.3` in the default tag, and `api:12.3` in the tag `api`. */
const sourceIn = (tag: Tag, id: string) => (tag.name === DEFAULT_TAG ? id : `${tag.name}:${id}`);

/** Reads `12`, `"12"`, `"012"`, `"#12"`, `"Task 12"` or `"12.3"`. Any other id is kept as it is. */
function idOf(value: unknown): string {
  const number = /^(?:(?:sub)?task[ _-]?)?#?(\d+(?:\.\d+)*)$/i.exec(textOf(value))?.[1];
  return number?.replace(/(?<!\d)0+(?=\d)/g, '') ?? textOf(value);
}

/** Reads the tasks of a tag, or the subtasks of `parent`. */
function readTasks(tasks: unknown[], tag: Tag, parent?: { id: string; item: Item }): void {
  const fullId = (id: string) => (parent && !id.includes('.') ? `${parent.id}.${id}` : id);
  const siblings = new Set(tasks.filter(isRecord).map((task) => fullId(idOf(task.id))));
  for (const [index, task] of tasks.entries()) {
    const position = parent ? `subtask ${index + 1} of task ${parent.id}` : `entry ${index + 1}`;
    const where = `${tag.path}, ${tag.name}, ${position}`;
    if (!isRecord(task) || !idOf(task.id)) {
      const message = isRecord(task) ? `the task "${textOf(task.title)}" has no id` : 'the task is not a JSON object';
      tag.findings.push({ kind: 'unreadable', where, message });
      continue;
    }
    const { id: typedId, subtasks, dependencies, ...fields } = task;
    const id = fullId(idOf(typedId));
    const depends_on = listOf(dependencies)
      .flatMap((entry) => (isRecord(entry) ? [entry.id ?? entry] : textOf(entry).split(',')))
      .map(idOf)
      // In a subtask, a bare number names another subtask of the same task if there is one, and otherwise a task.
      .map((target) => (fullId(target) !== id && siblings.has(fullId(target)) ? fullId(target) : target))
      // A task waits for its subtasks here, so a subtask cannot also wait for its task.
      .filter((target) => target && target !== parent?.id)
      .map((target) => sourceIn(tag, target));
    const item = { ...contentOf(fields, tag, parent?.item), source: sourceIn(tag, id), where, depends_on };
    tag.items.push(item);
    readTasks(listOf(subtasks), tag, { id, item });
  }
}

function contentOf(fields: Record<string, unknown>, tag: Tag, parent?: Item) {
  const text = (key: string) => takeField(fields, key, textOf) ?? '';
  for (const key of REDUNDANT_FIELDS) delete fields[key];
  const sourceStatus = text('status').toLowerCase().replace(/[ _]/g, '-') || 'pending';
  return {
    title: text('title'),
    body: paragraphs(
      text('description'),
      section('Details', text('details')),
      section('Acceptance criteria', (takeField(fields, 'acceptanceCriteria', listOf) ?? []).map(textOf).join('\n')),
      section('Test strategy', text('testStrategy')),
    ),
    status: statusOf(sourceStatus, tag, parent),
    sourceStatus,
    priority: takeField(fields, 'priority', priorityOf) ?? parent?.priority,
    labels: tag.name === DEFAULT_TAG ? [] : [tag.name],
    parent: parent?.source,
    notes: [],
    otherFields: fields,
  };
}

/** An unfinished subtask is dropped with its task, and held if its task is held or done. */
function statusOf(sourceStatus: string, tag: Tag, parent?: Item): Item['status'] {
  const own = STATUS.get(sourceStatus) ?? 'held';
  if (own === 'done' || own === 'dropped') return own;
  if (parent?.status === 'dropped') return 'dropped';
  return tag.isActive && (!parent || parent.status === 'open') ? own : 'held';
}
