import { redacted } from '../../core/secrets.ts';
import { oneLine, plural } from '../../core/text.ts';
import type { ImportFinding, Item, SourceFile, Tracker } from '../tracker.ts';
import { type Checkbox, checkboxIn, findCheckboxes, type HeadedSection, headingsOf } from './checkboxes.ts';
import { markdownLines } from './markdown-lines.ts';
import { isSpecKit, linkSpecKitTasks, specKitFields, specKitTasks } from './spec-kit.ts';

/** A title that says nothing of the work, and so makes no objective. */
const GENERIC_TITLE =
  /^[^\p{L}\p{N}]*(?:to[ -]?do|task|checklist|plan|roadmap|backlog)s?(?: list|\.md)?[^\p{L}\p{N}]*$/iu;

/** Reads each checkbox of a Markdown file as an item. One that is indented under another is its child. */
export function readMarkdown(file: SourceFile): Tracker {
  const findings: ImportFinding[] = [];
  const lines = markdownLines(file, findings);
  const { checkboxes, sections } = findCheckboxes(lines);
  // A fence around a whole plan ends early if the plan has a block of code, so some checkboxes may be outside it.
  const mayBeWrapped = checkboxes.length === 0 || lines.find(({ text }) => text)?.isCode;
  const fenced = mayBeWrapped && lines.find(({ text, isCode }) => isCode && checkboxIn(text));
  if (fenced) {
    const message = 'the checkboxes here are inside a code fence. Remove the fence if they are the plan.';
    findings.push({ kind: 'unreadable', where: fenced.where, message });
  }
  for (const { where, text } of checkboxes)
    if (!text) findings.push({ kind: 'unreadable', where, message: 'the checkbox has no text' });

  const withText = checkboxes.filter(({ text }) => text);
  const specKit = isSpecKit(withText);
  const title = documentTitle(sections, checkboxes[0]);
  const items = new Map<Checkbox, Item>();
  const timesUsed = new Map<string, number>();
  for (const box of specKit ? specKitTasks(withText, findings) : withText) {
    const item = itemOf(box, file.path, title, box.parent && items.get(box.parent));
    if (specKit) Object.assign(item, specKitFields(box));
    numberRepeatedSource(item, timesUsed, findings);
    items.set(box, item);
  }
  if (specKit) linkSpecKitTasks(items);

  for (const { heading, prose } of sections) {
    const message = `${plural(prose.length, 'line')} with no checkbox${heading && ` under "${heading}"`}`;
    if (prose[0]) findings.push({ kind: 'not_work', where: prose[0].where, message });
  }
  const objective = title && !GENERIC_TITLE.test(title) ? title.replace(/^tasks:\s*/i, '') : undefined;
  return { objective, items: [...items.values()], findings };
}

/** The only top-level heading, provided that no checkbox comes before it. */
function documentTitle(sections: HeadedSection[], firstBox?: Checkbox): string | undefined {
  const [first, second] = sections.filter(({ level }) => level === 1);
  return second || headingsOf(firstBox?.section)[0] !== first?.heading ? undefined : first?.heading;
}

function itemOf(box: Checkbox, path: string, documentTitle?: string, parent?: Item): Item {
  const headings = headingsOf(box.section).filter((heading) => heading !== documentTitle);
  // Credentials go first, because one that is cut short is no longer recognized.
  const shortened = (text: string, length: number) => oneLine(redacted(text), length);
  const place = [headings.at(-1), parent?.title, box.text].flatMap((text) => (text ? shortened(text, 120) : []));
  const margin = box.details.reduce((least, { text, indent }) => (text ? Math.min(least, indent) : least), Infinity);
  const words = shortened(box.text.replace(/\]\([^()]*\)/g, ']'), 41);
  return {
    source: place.join(' > '),
    hasNoId: true,
    idWords: words.replace(/ \S*…$/, ''),
    where: box.where,
    title: box.text,
    body: box.details
      .map(({ text, indent }) => text && `${' '.repeat(indent - margin)}${text}`)
      .join('\n')
      .trim(),
    ...statusOf(box),
    labels: headings.slice(-1),
    depends_on: [],
    parent: parent?.source,
    notes: [],
    otherFields: { file: path, section: headings.join(' > ') },
  };
}

/** Marks such as `[-]`, `[~]` and `[?]` mean different things to different people, so a person is asked about them. */
function statusOf({ mark, text }: Checkbox): Pick<Item, 'status' | 'sourceStatus'> {
  if (/^(?:x|✓|✔|✅|done)\ufe0f?$/.test(mark)) return { status: 'done', sourceStatus: 'checked' };
  if (/^~~[^~]+~~$/.test(text)) return { status: 'dropped', sourceStatus: 'struck through' };
  if (mark === '') return { status: 'open', sourceStatus: 'unchecked' };
  return { status: /^(?:skipped|cancell?ed)$/.test(mark) ? 'dropped' : 'held', sourceStatus: `marked [${mark}]` };
}

/** Links name an item by its source, so the second `T004` becomes `T004 (2)`. */
function numberRepeatedSource(item: Item, timesUsed: Map<string, number>, findings: ImportFinding[]): void {
  const { source, where } = item;
  const count = (timesUsed.get(source.toLowerCase()) ?? 0) + 1;
  timesUsed.set(source.toLowerCase(), count);
  if (count === 1) return;
  item.source = `${source} (${count})`;
  if (!item.hasNoId)
    findings.push({ kind: 'duplicate_id', where, message: `"${source}" is used again; this is "${item.source}"` });
}
