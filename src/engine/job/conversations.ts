/**
 * The conversation in which an agent last worked on a Todo. The host keeps it on this machine, so only its id is kept
 * here, and nothing of it goes into the state. Reviews, audits and plans have none.
 */

import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Conversation } from '../../agents/turn/types.ts';
import type { Todo } from '../../core/model.ts';
import { digest } from '../../system/digest.ts';
import { replaceFile } from '../../system/files.ts';
import type { AgentOutcome } from '../agent/run-agent.ts';
import type { JobTurn } from './job-turn.ts';

const fileOf = ({ served }: JobTurn, todo: Todo) => join(served.folder, 'conversations', `${todo.id}.json`);

/** Another agent or model starts anew, and so does a Goal that only has the id of an earlier one. */
const keyOf = ({ spec, goal }: JobTurn) => digest(JSON.stringify([spec, goal.created_at]));

/** Gives the conversation once. If the turn is then killed, the next one starts anew, since its cost so far is unknown. */
export function takeConversation(job: JobTurn, todo: Todo): Conversation | undefined {
  const file = fileOf(job, todo);
  if (!existsSync(file)) return undefined;
  try {
    const { key, conversation } = JSON.parse(readFileSync(file, 'utf8'));
    return key === keyOf(job) && /^\w/.test(conversation.id) && conversation.usage ? conversation : undefined;
  } catch {
    return undefined;
  } finally {
    rmSync(file, { force: true });
  }
}

/** After a crash, or once the agent is stuck and has no question, a fresh start has the better chance. */
export function keepConversation(job: JobTurn, todo: Todo, outcome: AgentOutcome) {
  const { conversation, ok, limit, reachedMaxCost, stopped, result } = outcome;
  const isStuck = result?.outcome === 'stuck' && !result.question?.trim();
  if (conversation && (ok || limit || reachedMaxCost) && !stopped && !isStuck)
    replaceFile(fileOf(job, todo), JSON.stringify({ key: keyOf(job), conversation }));
}
