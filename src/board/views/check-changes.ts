/** The changes that a Todo's work makes to old tests, each with the agent's reason. */

import type { CheckChange } from '../../core/model.ts';
import { listed } from '../../core/text.ts';
import type { TodoView } from '../../core/todo/view.ts';
import type { BoardGoal, View } from '../view.ts';
import { html } from './html.ts';
import { bullets, elementId } from './parts.ts';
import { drawPatch } from './patch.ts';

/** A change's diff starts folded where the page has it already: in the Todo's diff, a question, or an earlier card. */
export function checkChanges({ code, route, state }: View, { goal }: BoardGoal, todo: TodoView) {
  const { id, check_changes: changes = [] } = todo;
  const files = code?.todos.get(id)?.diffs.flatMap((diff) => diff.files.filter(({ comes }) => comes)) ?? [];
  const isShownElsewhere = ({ paths, gate, diff }: CheckChange, index: number) =>
    paths.every((each) => files.some(({ path, oldPath }) => each === path || each === oldPath)) ||
    (!!route.todo && state.asks.some((ask) => ask.goal_id === goal.id && ask.id === gate)) ||
    changes.slice(0, index).some((earlier) => earlier.diff === diff);
  return changes.map((change, index) => {
    const { check, reason, paths, diff, digest, lost_tests } = change;
    const fold = html`<details id="${elementId(goal.id, 'check-change', id, check, digest)}" ${!isShownElsewhere(change, index) && html`open`}>
      <summary>The change to ${listed(paths) || 'the check'}</summary>${drawPatch(diff)}</details>`;
    return html`<section class="card person"><h3>It changed the check "${check}"</h3>${lost_tests && bullets(lost_tests)}
      <p class="soft">The agent's reason:</p><p class="text quote">${reason}</p>${diff && fold}</section>`;
  });
}
