/** A Todo's work becomes one commit. Where the agent made commits of its own, that one has their words. */

import { clip, printable } from '../text.ts';
import { type Message, parseMessage } from './message-forms.ts';
import { inert } from './messages.ts';

const SAYS_NOTHING = /^(Merge |fixup!|squash!|amend!|$)/;
const OUR_TRAILER = /^(Loopx-\w+|skip-checks) *:.*\n?/gim;

/** Release tools read only the subject, so the commit that matters most to them supplies it. */
const weightOf = ({ subject }: Message) =>
  [/^fix[(:]/, /^feat[(:]/, /^\w+(\(.*\))?!:/].findLastIndex((type) => type.test(subject));

/** `said` are the agent's messages, oldest first, and `trailers` are loopx's own. Gives nothing if none says anything. */
export function agentsMessage(said: string[], trailers: string[]): Message | undefined {
  const all = said
    .map((text) => parseMessage(printable(text).replace(OUR_TRAILER, '')))
    .filter(({ subject }) => !SAYS_NOTHING.test(subject));
  const [main] = all.toSorted((a, b) => weightOf(b) - weightOf(a));
  if (!main) return undefined;
  const others = all.flatMap((each) => (each === main ? [] : [each.subject, each.body]));
  const theirs = all.flatMap((each) => each.trailers).map((line) => (/^[\w-]+-by:/i.test(line) ? line : inert(line)));
  return {
    subject: inert(clip(main.subject, 1000)),
    body: inert(clip([main.body, ...others].filter(Boolean).join('\n\n'), 16_000)),
    trailers: [...trailers, ...theirs.slice(0, 100)],
  };
}
