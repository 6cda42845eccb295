/** The messages of the commits that `loopx run` makes in the user's code. */

import type { Todo } from '../model.ts';
import { clip, oneLine, printable } from '../text.ts';

/** Names one offer of a Todo. After a crash, finding it on `into` shows that the offer has landed. */
export const offerMark = ({ code }: Pick<Todo, 'code'>) => code?.turn ?? code?.commit ?? '';

/** Git or a forge would take such a line for a trailer, or for the end of the message. */
const TRAILER_LINE = /^(?=(?:Loopx-\w+|[\w-]+-by|skip-checks) *:|---)/gim;
const SKIP_CI = /\[((?:skip|no) (?:ci|actions)|(?:ci|actions) skip)\]/gi;
/** "Fixes #12" closes that issue once the commit reaches the default branch, and "Fixes (#12)" does not. */
const CLOSING_WORD = /\b((?:clos|fix|resolv|implement|reopen)(?:e|es|ed|s|ing)?[:\s]{1,10})/.source;
const ISSUE = /((?:issues? )?(?:[\w./-]{0,200}[#!]|GH-|https?:\/\/\S{1,200}\/(?:issues|pulls?|work_items)\/)\d+)/
  .source;
const CLOSES_ISSUE = new RegExp(CLOSING_WORD + ISSUE, 'gi');
/**
 * A commit message has no code spans, so only a zero-width space keeps a name from being a mention. `@scope/package`
 * names no user, and a search of the log must find it.
 */
const MENTION = /(?<!\w)@(?=\w)(?![\w.-]{1,200}\/[\w*])/g;

export const closingNoIssue = (text: string) => text.replace(CLOSES_ISSUE, '$1($2)');

/** Text for a commit message, with nothing in it on which git or a forge would act. */
export const inert = (text: string) =>
  closingNoIssue(printable(text).replace(TRAILER_LINE, '> ').replace(SKIP_CI, '($1)')).replace(MENTION, '@\u200b');

/** It keeps the trailer within the 100 characters that commit linters allow a line. */
const REASON_LENGTH = 78;

/** `checkChange` is the reason for lost tests, which `loopx prove` reads back from its trailer. */
export function todoCommitMessage(
  goalId: string,
  todo: Pick<Todo, 'id' | 'title'>,
  summary: string | undefined,
  mark: string,
  checkChange = '',
) {
  const reason = checkChange.trim() && `\nLoopx-Check-Change: ${clip(inert(oneLine(checkChange)), REASON_LENGTH)}`;
  const trailers = `Loopx-Goal: ${goalId}\nLoopx-Todo: ${todo.id}\nLoopx-Turn: ${mark}${reason}`;
  return `${[inert(oneLine(todo.title, 200)), inert(clip(summary ?? '', 4000).trim()), trailers].filter(Boolean).join('\n\n')}\n`;
}

/** The part of a `git log` format that prints one of our trailers. */
export const trailerFormat = (key: string) => `%(trailers:key=Loopx-${key},valueonly,separator=%x2C)`;
