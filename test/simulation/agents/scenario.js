import { addTodo } from '../../../src/core/todo/edit.ts';
import { identityIsExplicit, sayingIsNotDoing } from './promises.js';
import { STEPS } from './steps.js';
import { AgentsWorld } from './world.js';

/** Everybody does their part once. */
async function fairRound(w, isPersonPresent, step) {
  for (const pull of w.pulls) {
    if (pull.ci === 'pending') pull.ci = 'passed';
    else if (isPersonPresent && pull.state === 'open') w.merge(pull);
  }
  if (isPersonPresent) w.openMissingPulls();
  for (const tree of w.trees) tree.actor.skew = 0;
  await step('reconcile', () => w.reconcile());
  for (const tree of w.trees.slice(0, 3)) {
    const turn = (await step('start', () => w.start(tree, true))).result?.turn;
    if (turn?.kind === 'replan')
      await step('add', () => w.change(tree.actor, (tx, g) => addTodo(tx, g, { title: 'Mend it' })));
    if (turn?.kind === 'audit') await step('audit', () => w.audit(tree.actor, true));
    else if (turn)
      await step('finish', () => w.finish(tree, { done: true, changed: true, pushed: true, passes: true }));
  }
}

export const agents = {
  World: AgentsWorld,
  steps: STEPS,
  checkCommit: sayingIsNotDoing,
  checkState: identityIsExplicit,
  fairRound,
};
