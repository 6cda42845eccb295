/** The version of the stored format. Rules know only this one: `store/upgrade/` brings older states up to it. */

/** The newest format that a bundled program reads, found in its text. A program with no marker reads format 1. */
export const formatReadBy = (program: string) => Number(/loopx-reads-format:(\d+)/.exec(program)?.[1] ?? 1);

/** The format that this code writes. It is spelled as the marker, so that every bundle holds it. */
export const FORMAT = formatReadBy('loopx-reads-format:3');

/** The format that the text of loopx.yaml declares. It must be found even if the rest cannot be understood. */
export const declaredFormat = (settings = '') => Number(/^format: *(\d+)/m.exec(settings)?.[1] ?? 1);
