/** `--approve-plan`: no work starts until a person has approved the plan, or has steered it. */

import type { Draft } from '../draft.ts';
import type { Question } from '../gate/ask.ts';
import { derivedId } from '../ids.ts';
import { byAge, type GoalState } from '../model.ts';
import { openTurn } from '../turn/open.ts';
import { openRequests } from './requests.ts';
import { planInWords } from './words.ts';

/** The question about the plan as it is now, once no planner is at it. A plan that changes is asked about anew. */
export function* planQuestions(tx: Draft, g: GoalState): Generator<Question> {
  if (!g.goal.approve_plan || g.todos.size === 0 || g.progress.replan || openRequests(g).length > 0) return;
  if ([...g.agents.values()].some((agent) => openTurn(agent, tx.now)?.kind === 'replan')) return;
  const plan = planInWords(g);
  const bodies = [...g.todos.values()].sort(byAge).map(({ id, body }) => [id, body]);
  const question = `May this plan start?\n${plan}\nApprove to start the work, or reject to pause the Goal. To have it changed and then started, run: loopx steer "WHAT TO CHANGE"`;
  yield { question, origin: { kind: 'plan', key: derivedId('p', JSON.stringify([plan, bodies])) } };
}
