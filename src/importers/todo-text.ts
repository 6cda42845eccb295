import { derivedId, isId } from '../core/ids.ts';
import type { Todo } from '../core/model.ts';
import { redacted } from '../core/secrets.ts';
import { textOf } from '../core/shape.ts';
import { clip, oneLine } from '../core/text.ts';
import { listOf, paragraphs } from './fields.ts';
import type { ImportFinding, Item } from './tracker.ts';

/** The limits that the schemas set, in characters. */
const MAX_LINE = 500;
const MAX_TEXT = 64_000;

export const storableText = (text: string) => clip(redacted(text), MAX_TEXT);

export const redactedFindings = (findings: ImportFinding[]) =>
  findings.map((finding) => ({ ...finding, message: redacted(finding.message) }));

/** A valid id that looks like the other tool's, so that people still know it: `BACK-4.1` becomes `back-4-1`. */
export function idFrom(source: string): string {
  const slug = redacted(source)
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, '-')
    .replace(/^-|-$/g, '');
  // An id may have 64 characters, and some are left for an ending such as `-dup2`.
  return isId(slug) && slug.length <= 52 ? slug : derivedId('t', source);
}

/** An item's source and title as a Todo stores them. */
export const storedSource = (item: Item) => oneLine(redacted(item.source));
export const storedTitle = (item: Item) => oneLine(redacted(item.title)) || storedSource(item);

/** What a Todo has no field for, as `name: value`. That includes the whole title, if the Todo's had to differ. */
export function unmappedFields(item: Item): string[] {
  const title = item.title.replace(/\s+/g, ' ') === storedTitle(item) ? undefined : item.title;
  const fields = Object.entries({ status: item.sourceStatus, title, parent: item.parent, ...item.otherFields });
  return fields.flatMap(([name, value]) =>
    listOf(value).length ? `${name}: ${listOf(value).map(textOf).join(', ')}` : [],
  );
}

/** The body, labels, notes and summary of an item's Todo. Text that is redacted or shortened is reported. */
export function textFields(item: Item, tool: string, now: string, findings: ImportFinding[]) {
  const report = (kind: ImportFinding['kind'], message: string) =>
    findings.push({ kind, where: item.where, message: `"${storedSource(item)}": ${message}` });
  const storable = (what: string, text: string, most = MAX_TEXT) => {
    const clean = redacted(text);
    if (clean !== text) report('credential', `the ${what} seems to hold a credential, which became [redacted]`);
    if (clean.length > most) report('shortened', `the ${what} was cut from ${clean.length} to ${most} characters`);
    return clip(clean, most);
  };
  return {
    body: storable(
      'body',
      paragraphs(
        item.body,
        `## From ${tool}`,
        unmappedFields(item)
          .map((line) => `- ${line}`)
          .join('\n'),
      ),
    ),
    labels: [...new Set(item.labels.map((label) => storable('label', label, MAX_LINE)))],
    notes: item.notes
      .filter(({ text }) => text)
      .map(({ at, by, text }) => ({
        at: at ?? item.created_at ?? now,
        by: storable('author', by || tool, MAX_LINE),
        text: storable('note', text),
      })),
    summary: item.summary ? storable('summary', item.summary) : undefined,
  } satisfies Partial<Todo>;
}
