import { printable } from '../../text.ts';

export interface Section {
  title: string;
  /** Most important first: the last ones are the first to be left out. */
  items: string[];
  /** The command that shows the whole section. */
  more: string;
  /** Its items are commands, which are left out whole and never cut. */
  exact?: boolean;
  /** What is `urgent` gets room first. `background` never takes a packet past 2 KB that would be within it. */
  weight?: 'urgent' | 'background';
}

const LIMIT = 3900;
const ORDINARY = 1990;

/** Each round lets the items from one index to another grow to a size. */
const ROUNDS = [
  { from: 0, to: 1, size: 160 },
  { from: 0, to: 3, size: 320, only: 'urgent' },
  { from: 0, to: 3, size: 320 },
  { from: 0, to: 3, size: 1200, only: 'urgent' },
  { from: 0, to: 1, size: 900 },
  { from: 3, to: 30, size: 320 },
  { from: 0, to: 30, size: 1600 },
  { from: 0, to: 30, size: 3200 },
];

const bytes = (text: string) => new TextEncoder().encode(text).length;

function fitted(text: string, limit: number): string {
  const clean = text.slice(0, limit + 1);
  if (bytes(clean) <= limit) return clean;
  const { read } = new TextEncoder().encodeInto(clean, new Uint8Array(Math.max(0, limit - 4)));
  return `${clean.slice(0, read)}…`;
}

/**
 * Lays sections out in under 4 KB, and says what did not fit. Every section gets a short first item
 * before any gets a second, and items grow to their full length only with what is left.
 */
export function layOut(head: string, sections: Section[], tail: string): string {
  const parts = sections
    .filter(({ items }) => items.length)
    .map((section) => ({
      ...section,
      items: section.items.map((item) => printable(item.slice(0, LIMIT))),
      shown: [] as string[],
    }));
  const render = () => {
    const cut = parts.filter(({ items, shown }) => items.some((item, index) => shown[index] !== item));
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
  const attempt = (part: (typeof parts)[number], index: number, size: number, limit: number) => {
    const [item, old] = [part.items[index], part.shown[index]];
    if (item === undefined || index > part.shown.length) return;
    part.shown[index] = part.exact ? item : fitted(item, size);
    if (part.shown[index] === old || bytes(render()) <= limit) return;
    if (old === undefined) part.shown.pop();
    else part.shown[index] = old;
  };
  const grow = (some: typeof parts, { from, to, size, only }: (typeof ROUNDS)[number], limit: number) => {
    for (let index = from; index < to; index++)
      for (const part of some)
        if ((!only || part.weight === only) && bytes(part.shown[index] ?? '') < size) attempt(part, index, size, limit);
  };
  const background = parts.filter(({ weight }) => weight === 'background');
  const others = parts.filter(({ weight }) => weight !== 'background');
  for (const round of ROUNDS) grow(round === ROUNDS[0] ? parts : others, round, LIMIT);
  const room = bytes(render()) > ORDINARY ? LIMIT : ORDINARY;
  for (const round of ROUNDS) grow(background, round, room);
  return render();
}
