import type { FoundNote } from '../core/goal/notes.ts';
import { clip, oneLine, printable } from '../core/text.ts';

const RECORDS = { goal: 'Goal', todo: 'Todo', gate: 'Gate' };

function noteText({ on, id, at, by, text, quoted }: FoundNote): string {
  const source = [`${RECORDS[on]} "${id}"`, by && oneLine(by, 40), at?.slice(0, 10), quoted && 'quoted data'];
  return `${source.filter(Boolean).join(', ')}:\n${printable(clip(text, 2000)).replace(/^/gm, quoted ? '  > ' : '  ')}`;
}

export function notesText({ notes, total }: { notes: FoundNote[]; total: number }): string {
  const older = total > notes.length ? [`${total - notes.length} older ones match too. Give more words.`] : [];
  return [...notes.map(noteText), ...older].join('\n') || 'No note matches.';
}
