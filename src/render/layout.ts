import { widthOf } from './width.ts';

/** Rows in aligned columns. Cells are plain text; `colour` may dress each once it has its width. */
export function table(
  rows: string[][],
  colour: (cell: string, column: number, row: number) => string = (cell) => cell,
): string {
  const widths: number[] = [];
  for (const row of rows)
    for (const [column, cell] of row.slice(0, -1).entries())
      widths[column] = Math.max(widths[column] ?? 0, widthOf(cell));
  const line = (cells: string[], row: number) =>
    cells.map(
      (cell, column) =>
        colour(cell, column, row) + ' '.repeat(column < cells.length - 1 ? (widths[column] ?? 0) - widthOf(cell) : 0),
    );
  return rows.map((cells, row) => line(cells, row).join('  ').trimEnd()).join('\n');
}

/** Named values, one under the other. Empty ones are left out, and further lines are indented, so that text cannot pose as a field. */
export function fields(values: Record<string, string | number | string[] | undefined | false>): string {
  const shown = Object.entries(values).flatMap(([name, value]) => {
    const text = Array.isArray(value) ? value.join('\n') : value === undefined || value === false ? '' : String(value);
    return text ? [[name, text] as const] : [];
  });
  const width = Math.max(...shown.map(([name]) => widthOf(name))) + 2;
  return shown
    .map(([name, text]) => name + ' '.repeat(width - widthOf(name)) + text.replaceAll('\n', `\n${' '.repeat(width)}`))
    .join('\n');
}
