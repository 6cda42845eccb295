/** Versions of the stored format. A state stays at the oldest one that can hold what has been written to it. */

/** What `init` writes. */
export const FIRST_FORMAT = 1;

/** The newest format that a bundled program reads, found in its text. The first release had no marker. */
export const formatReadBy = (program: string) => Number(/loopx-reads-format:(\d+)/.exec(program)?.[1] ?? FIRST_FORMAT);

/** The newest format that this code reads and writes. It is spelled as the marker, so that every bundle holds it. */
export const NEWEST_FORMAT = formatReadBy('loopx-reads-format:2');

/** The format that the text of loopx.yaml declares. It must be found even if the rest cannot be understood. */
export const declaredFormat = (settings: string) => Number(/^format: *(\d+)/m.exec(settings)?.[1] ?? FIRST_FORMAT);

/**
 * The parts of a schema that format 1 lacks, which the build collects from two marks. A property that format 2 added
 * has `"x-format": 2` and no default, and the added choices of an `enum` are listed in `"x-format-values"`. Without
 * what these mark, the schemas are exactly those of format 1.
 */
export interface Additions {
  /** The format that added this whole field. */
  since?: number;
  /** The choices that format 2 added. */
  values?: unknown[];
  /** Additions further in, by key. `*` stands for every key of a map. */
  fields?: Record<string, Additions>;
}

/** The oldest format that can hold a value. An empty list is never stored, and so needs none. */
export function formatNeeded(value: unknown, additions: Additions | undefined): number {
  if (!additions || value === undefined) return FIRST_FORMAT;
  const newest = (formats: number[]) => formats.reduce((a, b) => Math.max(a, b), FIRST_FORMAT);
  if (Array.isArray(value)) return newest(value.map((item) => formatNeeded(item, additions)));
  const { since = FIRST_FORMAT, values, fields } = additions;
  const entries = fields && typeof value === 'object' && value !== null ? Object.entries(value) : [];
  const inner = entries.map(([key, field]) => formatNeeded(field, fields?.['*'] ?? fields?.[key]));
  return newest([since, values?.includes(value) ? 2 : FIRST_FORMAT, ...inner]);
}
