/** Other people's text goes into a comment only through these functions, so that it stays text. */

/** GitHub refuses a body over 65,536 characters. */
const BODY_LIMIT = 60_000;

/** One line of at most `limit` characters, without terminal colours or control characters. */
export function oneLine(value: string, limit: number): string {
  const plain = value
    .replace(/\p{Cc}\[[\d;]*m/gu, '')
    .replace(/[\s\p{Cc}\p{Bidi_Control}]+/gu, ' ')
    .trim();
  const characters = [...plain];
  return characters.length > limit ? `${characters.slice(0, limit - 1).join('')}…` : plain;
}

/** In a pull request's body, such a word before an issue's address closes that issue. */
const CLOSES_BY_ADDRESS = /\b(?:clos|fix|resolv|implement|reopen)(?:e|es|ed|s|ing)?(?=[: ]+(?:issues? )?https?:)/gi;

/** Puts `gap` into each mention, issue reference and command, so that it is none. */
const disarmed = (value: string, gap: string) =>
  value.replace(/@|#(?=\d)|!(?=\d)|\/(?=loopx)|\bGH-(?=\d)/gi, `$&${gap}`).replace(CLOSES_BY_ADDRESS, `$&${gap}`);

/** A zero-width space. Code shows an entity as it is typed, so there it is the character itself. */
const GAP = { prose: '&#8203;', code: '\u200b' };

const escaped = (prose: string) =>
  disarmed(
    prose
      .replace(/[\\`*[\]|~$]|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])/gu, '\\$&')
      .replace(/&/g, '&amp;')
      .replace(/</g, '&lt;')
      .replace(/>/g, '&gt;'),
    GAP.prose,
  );

/**
 * A code span that is one wherever it stands. It starts a word, since an address before it would swallow its backtick.
 * It holds no bar, which ends a table's cell, and no command, which counts even in backticks.
 */
const CODE_SPAN = /(?<=(?:^| )["'(]{0,3})(`(?![^`]*\/\p{Cf}*loopx)[^`|]+`)(?!`)/iu;

/** Text with no mention, issue reference or command in it, and no markup except its code spans. */
export const text = (value: string, limit = 500): string =>
  oneLine(value, limit)
    .split(CODE_SPAN)
    .map((part, index) => (index % 2 ? disarmed(part, GAP.code) : escaped(part)))
    .join('')
    .replace(/^[-+=#]|(?<=^\d+)[.)]/, '\\$&')
    .replace(/^\/(?!&#8203;)/, `/${GAP.prose}`);

const fenceFor = (value: string, least: number) =>
  '`'.repeat(Math.max(least, ...(value.match(/`+/g) ?? []).map((run) => run.length + 1)));

/** A code span, where a forge looks for neither markup nor mentions. */
export function code(value: string): string {
  const line = oneLine(value, 200);
  const fence = fenceFor(line, 1);
  return fence.length > 1 ? `${fence} ${line} ${fence}` : `${fence}${line}${fence}`;
}

export function block(lines: string[], language = ''): string {
  const fence = fenceFor(lines.join('\n'), 3);
  return [fence + language, ...lines, fence].join('\n');
}

/** `label` is Markdown already. An address that is not http(s) is left out. */
export function link(label: string, url: string | undefined): string {
  if (!url || !/^https?:\/\/\S+$/.test(url)) return label;
  return `[${label}](${url.replace(/[()<>\\|@`]/g, (c) => `%${c.charCodeAt(0).toString(16)}`)})`;
}

/** A list that says how much it left out. */
export function list(items: string[], limit = 20): string {
  const more = items.length > limit ? [`and ${items.length - limit} more`] : [];
  return [...items.slice(0, limit), ...more].map((item) => `- ${item}`).join('\n');
}

/** Joins paragraphs. One that would pass GitHub's limit is left out whole, since half a code block is markup. */
export function paragraphs(...parts: (string | false | undefined)[]): string {
  let room = BODY_LIMIT;
  return parts
    .filter((part): part is string => Boolean(part))
    .map((part) => {
      const kept = part.length <= room ? part : '(Too long to show here.)';
      room -= kept.length + 2;
      return kept;
    })
    .join('\n\n');
}

export interface GraphNode {
  id: string;
  label: string;
  /** A Gate is drawn as a hexagon. */
  gate?: boolean;
  after: string[];
}

/** A Mermaid flowchart. Ids become numbers and punctuation becomes entity codes, so no text can be syntax. */
export function graph(nodes: GraphNode[]): string {
  const names = new Map(nodes.map((node, index) => [node.id, `n${index}`]));
  const shapes = nodes.map((node) => {
    // Mermaid takes any line that holds "direction TB" for that statement, even within quotes.
    const label = oneLine(node.label, 70).replace(
      /[^\p{L}\p{N} ,.?()…-]|(?<=direction) /giu,
      (c) => `#${c.codePointAt(0)};`,
    );
    return `  ${names.get(node.id)}${node.gate ? `{{"${label}"}}` : `["${label}"]`}`;
  });
  const arrows = nodes.flatMap((node) =>
    node.after.filter((id) => names.has(id)).map((id) => `  ${names.get(id)} --> ${names.get(node.id)}`),
  );
  return block(['flowchart LR', ...shapes, ...arrows], 'mermaid');
}

const FENCED_CODE = /^[ \t]*(`{3,})[^`\n]*\n([\s\S]*?)\n[ \t]*\1`*[ \t]*$/m;

/** A line of a code block keeps its indentation. */
function codeLine(line: string): string {
  const words = oneLine(line, 1000);
  return words && `${/^[ \t]{0,80}/.exec(line)?.[0]}${disarmed(words, GAP.code)}`;
}

/** Text of several lines, as a quotation. Its code blocks stay code. */
export function quote(value: string, limit = 40): string {
  // Prose, a fence and its code take turns.
  const parts = value.replace(/\r\n?/g, '\n').split(FENCED_CODE);
  let room = limit;
  const shown = parts.flatMap((part, index) => {
    if (index % 3 === 1) return [];
    const isCode = index % 3 === 2;
    const lines = part.split('\n').filter((line) => isCode || line.trim());
    const kept = lines.slice(0, Math.max(room, 0));
    room -= lines.length;
    if (!isCode) return kept.map((line) => text(line, 1000));
    return kept.length ? block(kept.map(codeLine)).split('\n') : [];
  });
  return [...shown, ...(room < 0 ? ['…'] : [])].map((line) => `> ${line}`).join('\n');
}
