/** The messages of the commits that `loopx run` makes in the user's code. */

import type { Todo } from '../model.ts';
import { clip, oneLine, printable } from '../text.ts';

/** Names one offer of a Todo. After a crash, finding it on `into` shows that the offer has landed. */
export const offerMark = ({ code }: Pick<Todo, 'code'>) => code?.turn ?? code?.commit ?? '';

/** Git would read such lines of an agent's text as trailers, and GitHub would act on the words. */
const inert = (text: string) =>
  printable(text)
    .replace(/^(?=Loopx-\w+:|---)/gim, '> ')
    .replace(/\[((?:skip|no) (?:ci|actions)|(?:ci|actions) skip)\]/gi, '($1)');

export function todoCommitMessage(
  goalId: string,
  todo: Pick<Todo, 'id' | 'title'>,
  summary: string | undefined,
  mark: string,
) {
  const trailers = `Loopx-Goal: ${goalId}\nLoopx-Todo: ${todo.id}\nLoopx-Turn: ${mark}`;
  return `${[inert(oneLine(todo.title, 200)), inert(clip(summary ?? '', 4000)).trim(), trailers].filter(Boolean).join('\n\n')}\n`;
}
