import { sameLogin } from '../../core/gate/authority.ts';
import type { Comment } from '../port/model.ts';

const ACTIONS_BOT = 'github-actions[bot]';

/**
 * Each comment of ours starts with a hidden key that says what it is. Comments are thus their own record: a sync
 * that is killed, repeated or raced finds what was posted, with no write to the state in between.
 *
 *   ask GOAL NOTICE WORDING   a question, or a call for review      asked ...   the same, once it is over
 *   remind COMMENT N          a reminder of that question           reply COMMENT   the response to a command
 *   status GOAL               the status on a PR or an issue        goal GOAL   the body of a Goal's issue
 *   refused WHY               why an issue is no Goal               left-out N   a sub-issue that is no Todo
 *   unmerged COMMIT           why a policy did not merge            dropped TODO   a PR that nobody works on
 *   proposal COMMIT           a proposal in words                   reverted    why its merge was undone
 */
export const marked = (key: string, body: string) => `<!-- loopx:${key} -->\n${body}`;

export const postersOf = (listed: string[] = []) => (listed.length ? listed : [ACTIONS_BOT]);

/** Anyone can type a marker, so it counts only from a listed poster, and only as the first thing in the text. */
export function keyOf({ author, body }: Pick<Comment, 'author' | 'body'>, posters: string[]): string | undefined {
  return posters.some((login) => sameLogin(login, author)) ? /^<!-- loopx:(.+?) -->/.exec(body)?.[1] : undefined;
}

/** Whether a question told anybody. Its mentions open its first line, and mentioning oneself notifies nobody. */
export function notifies({ author, body }: Comment): boolean {
  const mentions = /^.*\r?\n((?:@[\w.-]+ )*)/.exec(body)?.[1]?.match(/[\w.-]+/g) ?? [];
  return mentions.some((login) => !sameLogin(login, author));
}

/** A forge may change the line ends of what it was sent. */
export const differs = (shown: string, body: string) => shown.replaceAll('\r\n', '\n').trim() !== body.trim();
