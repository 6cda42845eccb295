import { derivedId, isId } from '../core/ids.ts';
import type { Todo } from '../core/model.ts';
import { redacted } from '../core/secrets.ts';
import { clip, oneLine } from '../core/text.ts';
import { type Finding, type Item, listOf, paragraphs, textOf } from './tracker.ts';

const MOST = { line: 500, text: 64_000 };

/** The old id in our alphabet, so that people still know it: `BACK-4.1` becomes `back-4-1`. */
export function idFor(source: string, taken: (id: string) => boolean): string {
  const slug = redacted(source)
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, '-')
    .replace(/^-|-$/g, '');
  const base = isId(slug) && slug.length <= 52 ? slug : derivedId('t', source);
  let id = base;
  for (let count = 2; taken(id); count++) id = `${base}-dup${count}`;
  return id;
}

export const sourceOf = (item: Item) => oneLine(redacted(item.source));
export const titleOf = (item: Item) => oneLine(redacted(item.title)) || sourceOf(item);

/** The fields that have no place of their own, as `name: value`. */
export function leftOver(item: Item): string[] {
  const title = item.title.replace(/\s+/g, ' ') === titleOf(item) ? undefined : item.title;
  const fields = Object.entries({ status: item.was, title, parent: item.parent, ...item.rest });
  return fields.flatMap(([name, value]) =>
    listOf(value).length ? `${name}: ${listOf(value).map(textOf).join(', ')}` : [],
  );
}

/** An item's text as state can hold it. Whatever had to change on the way is reported. */
export function wordsOf(item: Item, tool: string, now: string, findings: Finding[]) {
  const report = (kind: Finding['kind'], message: string) =>
    findings.push({ kind, where: item.where, message: `${sourceOf(item)}: ${message}` });
  const kept = (what: string, text: string, most = MOST.text) => {
    const clean = redacted(text);
    if (clean !== text) report('credential', `the ${what} seems to hold a credential, which became [redacted]`);
    if (clean.length > most) report('shortened', `the ${what} was cut from ${clean.length} to ${most} characters`);
    return clip(clean, most);
  };
  return {
    body: kept(
      'body',
      paragraphs(
        item.body,
        `## From ${tool}`,
        leftOver(item)
          .map((line) => `- ${line}`)
          .join('\n'),
      ),
    ),
    labels: [...new Set(item.labels.map((label) => kept('label', label, MOST.line)))],
    notes: item.notes
      .filter(({ text }) => text)
      .map(({ at, by, text }) => ({
        at: at ?? item.created_at ?? now,
        by: kept('author', by || tool, MOST.line),
        text: kept('note', text),
      })),
    summary: item.summary ? kept('summary', item.summary) : undefined,
  } satisfies Partial<Todo>;
}
