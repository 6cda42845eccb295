/** Reads the prd.json of a Ralph loop, which takes one story at a time: the open one with the lowest `priority`. */
import { unique } from '../../core/model.ts';
import { isRecord, textOf } from '../../core/shape.ts';
import { listOf, paragraphs, priorityOf, section, takeField } from '../fields.ts';
import { type ImportFinding, type Item, isFinished, type Tracker } from '../tracker.ts';

const STATUS = new Map<string, Item['status']>([
  ['', 'open'],
  ['false', 'open'],
  ['true', 'done'],
]);

const storiesOf = (json: unknown) =>
  isRecord(json) ? [json.userStories, json.user_stories, json.stories].find(Array.isArray) : undefined;

export const isRalphJson = (json: unknown) => storiesOf(json) !== undefined;

/** One file serves feature after feature, each with its own `branchName`, so that is the `name` of the work. */
export function readRalph(path: string, json: unknown): Tracker & { name: string } {
  const findings: ImportFinding[] = [];
  const stories = (storiesOf(json) ?? []).flatMap((story: unknown, index) => {
    const where = `${path}, story ${index + 1}`;
    if (isRecord(story) && (textOf(story.title) || textOf(story.description)))
      return { rank: rankOf(story.priority), item: itemOf({ ...story }, where, index) };
    findings.push({ kind: 'unreadable', where, message: 'the story has no title' });
    return [];
  });
  const items = stories.sort((a, b) => a.rank - b.rank).map(({ item }) => item);
  putInOrder(items);
  const { description, branchName, project, name: ownName } = isRecord(json) ? json : {};
  const name = textOf(branchName).replace(/^ralph\//, '') || textOf(project) || textOf(ownName);
  const objective = textOf(description) || `Finish the stories${name && ` of ${name}`} in ${path}.`;
  return { name: name || 'prd', objective, items, findings };
}

/** A story with no priority comes last. */
function rankOf(priority: unknown): number {
  const number = /^p?(-?\d+(?:\.\d+)?)$/i.exec(textOf(priority))?.[1];
  return number ? Number(number) : (priorityOf(priority) ?? Number.MAX_SAFE_INTEGER);
}

function itemOf(fields: Record<string, unknown>, where: string, index: number): Item {
  const text = (key: string) => takeField(fields, key, textOf) ?? '';
  const list = (...keys: string[]) => keys.flatMap((key) => takeField(fields, key, listOf) ?? []).map(textOf);
  const [id, title, description, passes] = [text('id'), text('title'), text('description'), text('passes')];
  const criteria = list('acceptanceCriteria', 'acceptance_criteria').map((each) => `- ${each}`);
  return {
    source: id || title || description,
    hasNoId: !id,
    idWords: id ? undefined : `story ${index + 1}`,
    where,
    title: title || description,
    body: paragraphs(title && description, section('Acceptance criteria', criteria.join('\n'))),
    status: STATUS.get(passes.toLowerCase()) ?? 'held',
    sourceStatus: `passes: ${passes || 'false'}`,
    labels: list('labels'),
    depends_on: list('dependsOn', 'depends_on'),
    notes: list('notes').map((note) => ({ text: note })),
    otherFields: fields,
  };
}

/** Each open story waits for the one before. If a story depends on a later one, only the stated dependencies hold. */
function putInOrder(items: Item[]): void {
  const open = items.filter((item) => !isFinished(item));
  const positions = new Map(open.map(({ source }, index) => [source.toLowerCase(), index]));
  const isLater = (source: string, index: number) => (positions.get(source.toLowerCase()) ?? -1) > index;
  if (open.some(({ depends_on }, index) => depends_on.some((source) => isLater(source, index)))) return;
  for (const [index, item] of open.entries()) {
    const before = open[index - 1];
    if (before) item.depends_on = unique([...item.depends_on, before.source]);
  }
}
