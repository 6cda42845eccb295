/** The message of the commit that holds a Todo's work. */

import { agentsMessage } from '../../core/landing/agent-message.ts';
import { type MessageRules, messageForms, messageText, parseMessage } from '../../core/landing/message-forms.ts';
import { offerMark, todoCommitMessage } from '../../core/landing/messages.ts';
import type { Todo } from '../../core/model.ts';
import { redacted } from '../../core/secrets.ts';
import { summaryBeforeConflict } from '../../core/todo/note.ts';
import { pathsIn } from '../../git/changes.ts';
import type { ServedGoal } from '../supervisor/served-goal.ts';

export const rulesOf = ({ session, run }: ServedGoal): MessageRules => ({
  commit: session.config.commit,
  author: run.clone.author,
});

/** Newest last. `range` is as for `git log`. */
export const messagesOf = async ({ git }: ServedGoal, ...range: string[]) =>
  pathsIn(await git.text(['log', '-z', '--reverse', '--no-notes', '--format=%B', ...range, '--']));

export interface Words {
  /** Names the offer. */
  mark: string;
  summary?: string;
  /** The offer's reason for changing old tests. Without one, that of an earlier offer stands. */
  checkChange?: string;
  /** The messages of the commits that the agent has just made. */
  said: string[];
  /** The message of the Todo's earlier work. */
  earlier?: string[];
}

/**
 * The messages to offer, best first. Commits that the agent has just made give theirs, under the subject of the earlier
 * work if they only add to that. Otherwise the one that it wrote in an earlier turn comes first, and then the Todo's
 * title with the summary.
 */
export function todoMessageForms(served: ServedGoal, todo: Todo, words: Words) {
  // What was written before the Todo was reworded describes other work.
  const earlier = todo.notes.some(({ kind }) => kind === 'reworded') ? [] : (words.earlier ?? []);
  const { mark, said, checkChange = todo.check_changes?.at(-1)?.reason ?? '' } = words;
  const summary = summaryBeforeConflict(todo) ?? words.summary ?? '';
  const rules = rulesOf(served);
  const { clean } = served.session.screening;
  const titled = parseMessage(todoCommitMessage(served.id, todo, clean(summary), mark, redacted(clean(checkChange))));
  const ours = messageForms(titled, rules);
  const isOurs = (text: string) => ours.some((form) => parseMessage(form).subject === parseMessage(text).subject);
  const formsOf = (texts: string[]) => {
    const message = agentsMessage(
      texts.map((text) => redacted(clean(text))),
      titled.trailers,
    );
    return message && messageForms(message, rules, true);
  };
  const latest = formsOf(said);
  if (!latest) return [...(formsOf(earlier.filter((text) => !isOurs(text))) ?? []), ...ours];
  // An earlier summary speaks of work that has changed since.
  const joined = formsOf([...earlier.map((text) => (isOurs(text) ? parseMessage(text).subject : text)), ...said]) ?? [];
  const subjectOf = ([text = '']: string[]) => parseMessage(text).subject;
  return subjectOf(joined) === subjectOf(latest) ? latest : [...joined, ...latest];
}

/** A hook may rewrite a message, and loopx finds its commits again by the trailers that `offered` has. */
export function withOurTrailers(accepted: string, offered: string): string {
  const message = parseMessage(accepted);
  const lost = parseMessage(offered).trailers.filter(
    (line) => /^Loopx-/.test(line) && !message.trailers.includes(line),
  );
  return lost.length ? messageText({ ...message, trailers: [...lost, ...message.trailers] }) : accepted;
}

/** For work that loopx did not commit. An agent in a chat commits by itself. */
export async function landingMessage(served: ServedGoal, todo: Todo, tip: string, commit: string): Promise<string> {
  const said = await messagesOf(served, '--first-parent', '-100', `${tip}..${commit}`);
  return todoMessageForms(served, todo, { mark: offerMark(todo), summary: todo.summary, said })[0] as string;
}
