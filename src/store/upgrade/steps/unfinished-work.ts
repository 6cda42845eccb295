import type { Step } from '../step.ts';

/** Nothing said whether the code of an open or deferred Todo was offered as done, so it is taken to be unfinished. */
export const unfinishedWork: Step = {
  goal({ todos }) {
    for (const todo of todos.values())
      if (['open', 'deferred'].includes(todo.status) && todo.code) todo.unfinished ??= 'cut_short';
  },
};
