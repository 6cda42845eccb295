import type { Line } from './lines.ts';

/** A heading, and what stands between it and the next heading. What precedes the first has the level 0. */
export interface HeadedSection {
  heading: string;
  level: number;
  /** The heading's line. */
  where: string;
  /** The section of the next larger heading above. */
  parent?: HeadedSection;
  /** Lines that belong to no checkbox. */
  prose: Line[];
  /** Every line below the heading. */
  lines: Line[];
}

export interface Checkbox {
  line: Line;
  /** What stands between the brackets, trimmed and in lower case. */
  mark: string;
  text: string;
  /** A star follows the brackets, which is how Kiro marks an optional task. */
  isStarred: boolean;
  /** The lines that are indented under it, other than checkboxes. */
  details: Line[];
  /** The checkbox under which it is indented. */
  parent?: Checkbox;
  section: HeadedSection;
}

const BULLET = /^(?:[-*+•]|\d+[.)])(?:\s+|(?=\[))/;
/** A mark is blank, an x or one symbol. `[P]`, `[1]` and a link are not marks; a word is one before a spec-kit task id. */
const BOX = /^\[(\s*|\s*(?:x|[^\p{L}\p{N}\s\]]\ufe0f?)\s*|[a-z/ ]{2,20}(?=\]\s+\**T\d))\](?![(:])(.*)$/isu;
const STAR = /^ ?\\?\*(?:\s|(?=\d+\.))/;
const HEADING = /^(#{1,6})\s+(.*)$/s;
const RULE_OR_UNDERLINE = /^(?:-{3,}|={3,}|\*{3,}|_{3,})$/;

export const checkboxIn = (text: string) => BOX.exec(text.replace(/^#+\s+/, '').replace(BULLET, ''));

/**
 * Finds the checkboxes and headings of a document. Nesting follows indentation of any width, which is more lenient
 * than CommonMark: there, a checkbox that is indented too far becomes code or part of the line above.
 */
export function findCheckboxes(lines: Line[]): { checkboxes: Checkbox[]; sections: HeadedSection[] } {
  let section: HeadedSection = { heading: '', level: 0, where: lines[0]?.where ?? '', prose: [], lines: [] };
  const sections = [section];
  const checkboxes: Checkbox[] = [];
  /** The innermost checkbox that the next line may belong to. */
  let owner: Checkbox | undefined;
  /** Whether the line before was part of the owner's own text, which may be wrapped. */
  let mayContinue = false;

  for (const [index, line] of lines.entries()) {
    const { where, text, indent, isCode } = line;
    // One space is too little to nest: people leave it by accident.
    while (text && owner && indent < owner.line.indent + 2) [owner, mayContinue] = [owner.parent, false];
    const [, mark, title = ''] = (!isCode && checkboxIn(text)) || [];
    const heading = isCode || owner ? undefined : headingAt(line, lines[index + 1]);
    const continuesText: boolean = mayContinue && text !== '' && !isCode && !BULLET.test(text);
    if (mark !== undefined) {
      owner = {
        line,
        mark: mark.trim().toLowerCase(),
        text: title.replace(STAR, '').trim(),
        isStarred: STAR.test(title),
        details: [],
        parent: owner,
        section,
      };
      checkboxes.push(owner);
    } else if (owner && continuesText) owner.text = `${owner.text} ${text}`.trimStart();
    else if (owner) owner.details.push(line);
    else if (heading) {
      let parent = section;
      while (parent.parent && parent.level >= heading.level) parent = parent.parent;
      section = { ...heading, where, parent, prose: [], lines: [] };
      sections.push(section);
    } else if (text && !RULE_OR_UNDERLINE.test(text)) section.prose.push(line);
    if (mark !== undefined || !heading) section.lines.push(line);
    mayContinue = mark !== undefined || continuesText;
  }
  return { checkboxes, sections };
}

/** A heading starts with `#`, or is underlined with `===` or `---`. */
function headingAt({ text }: Line, next?: Line): { heading: string; level: number } | undefined {
  const [, hashes, heading = ''] = HEADING.exec(text) ?? [];
  if (hashes) return { heading: heading.replace(/ #+$/, ''), level: hashes.length };
  const underline = /^(?:={3,}|-{3,})$/.test(next?.text ?? '') ? next?.text : undefined;
  if (!underline || !text || BULLET.test(text) || RULE_OR_UNDERLINE.test(text)) return undefined;
  return { heading: text, level: underline.startsWith('=') ? 1 : 2 };
}

/** A section and those that hold it, from the largest down. */
export const enclosing = (section?: HeadedSection): HeadedSection[] =>
  section?.level ? [...enclosing(section.parent), section] : [];

export const headingsOf = (section?: HeadedSection) => enclosing(section).map(({ heading }) => heading);
