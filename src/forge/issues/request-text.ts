/** The words of an issue, as a person who reads it on the forge sees them. */
import { redacted } from '../../core/secrets.ts';
import { clip, oneLine, printable } from '../../core/text.ts';
import type { Issue } from '../port/model.ts';

/** Characters that show as nothing. The joiners stay, since some scripts and emoji need them. */
const INVISIBLE = /[\u200b\u2060-\u2064\ufeff\p{Bidi_Control}\u{e0000}-\u{e0fff}]/gu;

const FENCED_CODE = /^(`{3,})(?!`)[^`\n]*\n(?:.*\n)*? {0,3}\1`* *$/;
/** At the start of a line, a comment that is never closed hides all the rest. */
const HTML_COMMENT = /<!--(?:-?>|[\s\S]*?-->)|^[ \t>*+\d.)-]*<!--(?![\s\S]*-->)[\s\S]*/;
/** Markdown's own way to hide a line: a link definition that points nowhere. */
const LINK_COMMENT = /^ {0,3}\[[^\]\n]*\]: *(?:#|<>)(?: .*)?$/;
/** After raw HTML or another kind of fence, what looks like fenced code may not be shown as such. */
const HTML_OR_OTHER_FENCE = /<[a-z/?]|```|~~~/;
const MARKUP_PIECES = new RegExp(
  [FENCED_CODE, HTML_COMMENT, LINK_COMMENT, HTML_OR_OTHER_FENCE].map(({ source }) => source).join('|'),
  'gim',
);
const HIDDEN = new RegExp(`${HTML_COMMENT.source}|${LINK_COMMENT.source}`, 'gm');

/** Leaves out what a forge hides, and credentials. A comment within fenced code is shown, and so stays. */
export function visibleText(markdown: string): string {
  let isCodeTrusted = true;
  const plain = printable(markdown.replace(/\r\n?/g, '\n').replace(INVISIBLE, ''));
  const shown = plain.replace(MARKUP_PIECES, (piece, fence) => {
    if (fence && isCodeTrusted) return piece;
    const rest = piece.replace(HIDDEN, '');
    isCodeTrusted &&= !rest;
    return rest;
  });
  return redacted(shown.replace(/\n{3,}/g, '\n\n')).trim();
}

export const titleOf = ({ title, number }: Issue) => oneLine(visibleText(title), 300) || `Issue ${number}`;

export const todoBodyOf = ({ body, url }: Issue) => `${clip(visibleText(body), 16_000)}\n\n${url}`.trim();

export interface AuthoredText {
  author: string;
  text: string;
}

/** The title on the first line, then the body, then each comment. */
export const requestText = (title: string, body: string, comments: AuthoredText[]) =>
  [title, body, ...comments.map(({ author, text }) => `${author} commented:\n${text}`)].filter(Boolean).join('\n\n');
