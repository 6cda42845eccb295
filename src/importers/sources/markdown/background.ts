/** The plan's own words on why and how, for the end of each Todo's body. */
import { redacted } from '../../../core/secrets.ts';
import { clip } from '../../../core/text.ts';
import { paragraphs } from '../../fields.ts';
import type { HeadedSection } from './checkboxes.ts';
import { textOfLines } from './lines.ts';

/** With this many characters of title and body, a packet stays under 3 KB. */
const ROOM = 1200;
const LEAST_EXCERPT = 120;
const COMMANDS = /^validation(?: commands)?$/i;
const DESIGN = /^(?:overview|goals?|summary|context|design|(?:development )?approach|technical details)\b/i;
/** How spec-kit describes a phase. */
const PURPOSE = /^\**(?:goal|purpose|independent test)\**:/i;

/** Gives a function that adds to a body the commands that the plan wants run, and as much of its design as there is room for. */
export function backgroundOf(sections: HeadedSection[]) {
  const excerpt = (pattern: RegExp) =>
    sections
      .filter(({ heading, prose }) => pattern.test(heading) && prose.length > 0)
      .map(({ heading, prose }) => `${heading}, from the plan:\n${redacted(textOfLines(prose))}`)
      .join('\n\n');
  const [commands, design] = [clip(excerpt(COMMANDS), ROOM), clip(excerpt(DESIGN), ROOM)];
  const purposes = new Map(
    sections.map((each) => [each, redacted(textOfLines(each.prose.filter(({ text }) => PURPOSE.test(text))))]),
  );

  return (title: string, body: string, section: HeadedSection): string => {
    const needed = paragraphs(body, commands);
    const room = ROOM - title.length - needed.length;
    const purpose = purposes.get(section) || (section.parent && purposes.get(section.parent));
    const about = paragraphs(purpose && `About this part of the plan:\n${purpose}`, design);
    return room < LEAST_EXCERPT ? needed : paragraphs(needed, clip(about, room));
  };
}
