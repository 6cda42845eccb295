import { printable } from '../text.ts';

export interface Section {
  title: string;
  /** Most important first: the last ones are the first to be left out. */
  items: string[];
  /** The command that shows the whole section. */
  more: string;
  /** Its items are commands, which are left out whole and never cut. */
  exact?: boolean;
}

const bytes = (text: string) => new TextEncoder().encode(text).length;

function fitted(text: string, limit: number): string {
  const clean = printable(text.slice(0, limit + 1));
  if (bytes(clean) <= limit) return clean;
  const { read } = new TextEncoder().encodeInto(clean, new Uint8Array(Math.max(0, limit - 4)));
  return `${clean.slice(0, read)}…`;
}

/**
 * Lays sections out within a number of bytes, and says what did not fit. Every section gets a short first item
 * before any gets a second, and items grow to their full length only with what is left.
 */
export function layOut(head: string, sections: Section[], tail: string, limit: number): string {
  const parts = sections.filter(({ items }) => items.length).map((section) => ({ ...section, shown: [] as string[] }));
  const render = () => {
    const cut = parts.filter(({ items, shown }) => items.some((item, index) => shown[index] !== printable(item)));
    const omitted = cut.map(
      ({ title, items, shown }) =>
        `${title.toLowerCase()}${items.length > shown.length ? ` (${items.length - shown.length} more)` : ' (shortened)'}`,
    );
    const left = cut.length
      ? [`Left out: ${omitted.join(', ')}. See ${[...new Set(cut.map(({ more }) => more))].join('; ')}`]
      : [];
    const body = parts.filter(({ shown }) => shown.length).map(({ title, shown }) => `${title}:\n${shown.join('\n')}`);
    return [head, ...body, ...left, tail].join('\n\n');
  };
  const attempt = (part: (typeof parts)[number], index: number, size: number) => {
    const [item, old] = [part.items[index], part.shown[index]];
    if (item === undefined || index > part.shown.length) return;
    part.shown[index] = part.exact ? printable(item) : fitted(item, size);
    if (part.shown[index] === old || bytes(render()) <= limit) return;
    if (old === undefined) part.shown.pop();
    else part.shown[index] = old;
  };
  for (const [from, to, size] of [
    [0, 1, 160],
    [0, 3, 320],
    [0, 1, 900],
    [3, 30, 320],
    [0, 30, 1600],
    [0, 30, 3200],
  ] as const) {
    for (let index = from; index < to; index++)
      for (const part of parts) if (bytes(part.shown[index] ?? '') < size) attempt(part, index, size);
  }
  return render();
}
