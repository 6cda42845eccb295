/** Finds `/loopx` commands in a comment, as people really type them. */

export const VERBS = [
  'approve',
  'answer',
  'reject',
  'instead',
  'correct',
  'start',
  'merge',
  'fix',
  'todo',
  'steer',
  'revert',
  'accept',
  'pause',
  'resume',
  'status',
  'help',
] as const;
export type Verb = (typeof VERBS)[number];

export interface CommentCommand {
  /** `misplaced` is an answer in mid-line or alone in a code block: never taken, but worth a reply. */
  verb: Verb | 'unknown' | 'misplaced';
  /** What follows the verb, up to the next command, quotation or signature. */
  text: string;
}

/** Where a mail client's own text begins. Some quote the old message without `>`, and it is full of commands. */
const MAIL_TAIL = [
  /^-- ?$/,
  /^[-_]{2,} ?(original|forwarded|ursprüngliche|message d'origine|mensaje original|reply above)/i,
  /^_{10,}$/,
  /^\*{0,2}(from|von|de|van|da|från|差出人|发件人)\s?[:：].*(@|\[bot\])/i,
  /^(sent from my|get outlook for) /i,
  /(\[bot\]|\*\*\*@\*\*\*|notifications@github\.com).*(:|left a comment.*)$/,
  /^on .*\d.*(wrote:|[<>]|\[bot\])$/i,
];

/** The lines that the author wrote as prose. Every other line is `undefined`, which ends a note. */
function proseLines(body: string): (string | undefined)[] {
  const lines: (string | undefined)[] = [];
  let closer: RegExp | undefined;
  for (const line of body.replace(/<!--[\s\S]*?(-->|$)/g, '').split(/\r\n?|\n/)) {
    const fence = /^ {0,3}(?:(?:[-*+]|\d+\.) +)?(`{3,}(?=[^`]*$)|~{3,})/.exec(line)?.[1];
    const tag = /^\s*<(pre|code|blockquote)\b/i.exec(line)?.[1];
    if (closer) {
      if (closer.test(line)) closer = undefined;
    } else if (fence) closer = new RegExp(`^\\s*${fence}+\\s*$`);
    else if (tag)
      closer = line.toLowerCase().includes(`</${tag.toLowerCase()}`) ? undefined : new RegExp(`</${tag}`, 'i');
    else if (!/^( {4}| {0,3}(\t|>))/.test(line)) {
      const prose = line.trim();
      if (!COMMAND.test(prose) && MAIL_TAIL.some((tail) => tail.test(prose))) break;
      lines.push(prose);
      continue;
    }
    lines.push(undefined);
  }
  return lines;
}

const COMMAND = /^(`{1,3}|\*\*)?\s?\/loopx(?![\w/-])[:,]?(.*)$/is;
const ANSWER = /\/loopx\s+(approve|answer|reject|instead(?!\s+of\b))\b/i;

/** The same line in backticks or bold is the same command, unless the sentence goes on: then it is about one. */
function commandOn(line: string): CommentCommand | undefined {
  const [, wrapper, rest] = COMMAND.exec(line) ?? [];
  if (rest === undefined) return undefined;
  const end = wrapper ? rest.lastIndexOf(wrapper) : -1;
  if (end >= 0 && /[\p{L}\p{N}]/u.test(rest.slice(end))) return undefined;
  const [, word = '', text = ''] = /^\s*(\S*)\s*(.*)$/s.exec(end >= 0 ? rest.slice(0, end) : rest) ?? [];
  const typed = word.toLowerCase().replace(/[.,:;!]+$/, '') || 'help';
  const verb = VERBS.find((known) => known === typed);
  return verb ? { verb, text: text.trim() } : { verb: 'unknown', text: word };
}

export function parseCommands(comment: string): CommentCommand[] {
  const body = comment.replace(/[\u200b\u2060\ufeff]/g, '').replace(/\u00a0/g, ' ');
  if (!/\/loopx/i.test(body)) return [];
  const commands: CommentCommand[] = [];
  const lines = proseLines(body);
  let current: CommentCommand | undefined;
  for (const line of lines) {
    const command = line === undefined ? undefined : commandOn(line);
    if (command) commands.push(command);
    if (command || line === undefined) current = command;
    else if (current) current.text += `\n${line}`;
  }
  if (commands.length > 0) return commands.map(({ verb, text }) => ({ verb, text: text.trimEnd() }));
  const inLine = lines.some((line) => line && ANSWER.test(line.startsWith('`') ? line : line.replace(/`[^`]*`/g, '')));
  const onlyCode = /^(?:(?:```|~~~)\w*\s+)?\/loopx/i.test(body.trim()) && ANSWER.test(body);
  return inLine || onlyCode ? [{ verb: 'misplaced', text: '' }] : [];
}

/**
 * Whether a comment only mentions commands and gives none. It may never get a reply, and so is seen again by every
 * sync: no request is spent on it.
 */
export const isTalk = (commands: CommentCommand[]) => commands.every(({ verb }) => verb === 'misplaced');

const QUOTES = '`"\'“”‘’*';

/**
 * If the text starts with one of the phrases, that phrase and the rest. Letter case, quotes and closing punctuation
 * do not matter; the longest phrase wins, and `code` matches neither `codes` nor `code.name`.
 */
export function takePhrase(text: string, phrases: readonly string[]): { phrase: string; rest: string } | undefined {
  const typed = text.normalize();
  const matches = phrases.flatMap((phrase) => {
    const literal = phrase
      .normalize()
      .replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&')
      .replace(/\s+/g, '\\s+');
    const match = new RegExp(`^\\s*[${QUOTES}]*${literal}[${QUOTES}.,:;!]*(?:\\s+(?:[-–—:]\\s+)?|$)`, 'iu').exec(typed);
    return match ? [{ phrase, rest: typed.slice(match[0].length).trim(), exact: match[0].includes(phrase) }] : [];
  });
  // Letter case decides only between phrases that differ in nothing else.
  const [best] = matches.sort((a, b) => b.phrase.length - a.phrase.length || Number(b.exact) - Number(a.exact));
  return best && { phrase: best.phrase, rest: best.rest };
}
