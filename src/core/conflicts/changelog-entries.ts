/** Puts together the lines that two sides have added at one place in a changelog. Each line has its line break. */

const DEEPEST_HEADING = 6;
const UNDERLINES = '=-~^';
const UNDERLINE = /^([=~^-])\1{2,}\s*$/;

const isBlank = (line = '-') => line.trim() === '';

/** 0 for a line that is no heading. One with a rule above it too does not count, since that rule must stay with it. */
function levelAt(lines: string[], at: number): number {
  const [above = '', line = '', below = ''] = [lines[at - 1], lines[at], lines[at + 1]];
  const underline = isBlank(line) || UNDERLINE.test(above) ? undefined : UNDERLINE.exec(below)?.[1];
  return /^(#+|=+) /.exec(line)?.[1]?.length ?? (underline ? UNDERLINES.indexOf(underline) + 1 : 0);
}

/** What stands before the first heading of that level, and then each such heading with its lines. */
function sectionsOf(lines: string[], level: number): string[][] {
  const sections: string[][] = [[]];
  let isCode = false;
  for (const [at, line] of lines.entries()) {
    if (line.startsWith('```')) isCode = !isCode;
    if (!isCode && levelAt(lines, at) === level) sections.push([]);
    sections.at(-1)?.push(line);
  }
  return sections;
}

/** A heading with which both begin is written once, and so is the gap after its entries. */
function joinEntries(ours: string[], theirs: string[]): string[] {
  const differs = ours.findIndex((line, index) => line !== theirs[index]);
  const shared = differs < 0 ? ours.length : differs;
  const hasHeading = !ours.slice(0, shared).every(isBlank);
  if (!hasHeading && shared < ours.length) return [...ours, ...theirs];
  const rest = theirs.slice(shared);
  const end = isBlank(rest.at(-1)) ? ours.findLastIndex((line) => !isBlank(line)) + 1 : ours.length;
  return [...ours.slice(0, Math.max(end, shared)), ...rest];
}

function joinSections(ours: string[], theirs: string[], level: number): string[] {
  if (level > DEEPEST_HEADING) return joinEntries(ours, theirs);
  const [ourStart = [], ...ourSections] = sectionsOf(ours, level);
  const [theirStart = [], ...theirSections] = sectionsOf(theirs, level);
  const joined = ourSections.flatMap((section) => {
    const at = theirSections.findIndex(([heading]) => heading === section[0]);
    return at < 0 ? section : joinSections(section, theirSections.splice(at, 1).flat(), level + 1);
  });
  return [...joinSections(ourStart, theirStart, level + 1), ...joined, ...theirSections.flat()];
}

/** Ours come first, and each entry stays under the heading that its author put it under. */
export function withEntriesOfBoth(ours: string[], theirs: string[]): string[] {
  const [gap = '-'] = ours;
  const hasGapFirst = [ours, theirs].every((side) => isBlank(side[0]) && !isBlank(side.at(-1)));
  if (!hasGapFirst) return joinSections(ours, theirs, 1);
  // Sections are joined with the gap at their end.
  const joined = joinSections([...ours.slice(1), gap], [...theirs.slice(1), gap], 1);
  return [gap, ...(isBlank(joined.at(-1)) ? joined.slice(0, -1) : joined)];
}
