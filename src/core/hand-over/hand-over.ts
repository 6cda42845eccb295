/** The one screen on which a person judges a Goal. `run`, `goal report`, the board and the pull request all show this. */

import type { Draft } from '../draft.ts';
import { isAudited, isVerified, verdictHeadline } from '../goal/verdict.ts';
import { filesInTheWay, stashCommands } from '../landing/call.ts';
import { awaitedHandover } from '../landing/standing.ts';
import { describeUsage } from '../limits/usage.ts';
import type { GoalState, UsageTotal } from '../model.ts';
import { goalStatus } from '../status.ts';
import { oneLine, plural } from '../text.ts';
import { askedSection } from './asked.ts';
import { countWords, fitSections, type Section } from './fit.ts';
import {
  changedTestsSections,
  changesSection,
  doneTodos,
  droppedTodos,
  readFirstSection,
  unprovedSection,
} from './work.ts';

/** All of it is plain text, which holds other people's words. */
export interface HandOver {
  /** The request and every acceptance item is proved by a person's check, or was tried and met, and that still holds. */
  verified: boolean;
  headline: string;
  sections: Section[];
  spent: string;
  /** Unset once the Goal is closed. `merges` says that this is the call to merge. */
  next?: { what: string; command: string; merges: boolean };
}

/** It leaves room, under 400, for a page's title and the marks around the parts. */
const MOST_WORDS = 385;

/** The room for the cost and the next step. It is fixed, so that the sections read the same wherever they are shown. */
const FRAME_WORDS = 55;

/** It leads the call to merge work that is not verified. */
const TRY_FIRST = 'First try what is marked NOT VERIFIED, and say with "loopx steer" if it fails. Only then merge';

function headlineOf(g: GoalState): string {
  const { goal, progress, todos } = g;
  if (goal.outcome === 'abandoned') return 'The Goal was abandoned.';
  const { failing_base, handover } = progress;
  if (!isAudited(g)) {
    if (goal.outcome) return `It is merged into ${goal.base}, and not verified: it had changed since the last audit.`;
    const standing = `${progress.done} of ${plural(progress.done + todos.size, 'Todo')} done, and no audit of the work as it is now.`;
    return `${handover ? 'Do not merge yet' : 'Not finished'}: ${standing}`;
  }
  if (goal.outcome)
    return `${verdictHeadline(g)}. ${handover?.merged ? `It is merged into ${goal.base}` : 'The Goal is closed'}.`;
  if (!failing_base) return `${verdictHeadline(g)}.`;
  const failing = `${goal.base} fails the checks by itself at ${failing_base.slice(0, 10)}`;
  return handover?.withdrawn
    ? `Do not merge yet: ${failing}, and also together with this work.`
    : `${verdictHeadline(g)}. That is without the newest commits of ${goal.base}, since ${failing}.`;
}

function nextOf(tx: Draft, g: GoalState): HandOver['next'] {
  const { next_actor, stopped_at, waiting_on } = goalStatus(tx, g);
  if (next_actor.kind === 'none') return undefined;
  const { into, base } = g.goal;
  const call = waiting_on.find(({ kind, action }) => kind === 'review' && action === next_actor.action);
  const handover = call && awaitedHandover(g);
  const merges = !!handover && !handover.withdrawn;
  const merge = `${isVerified(g) ? 'Merge' : TRY_FIRST} ${into} into ${base}`;
  const what = !handover ? oneLine(stopped_at, 200) : merges ? merge : `Mend ${base}`;
  // The reader is a person, who must not be told to end the turn of an agent at work.
  const isAtWork = waiting_on.some(({ kind, who, action }) => kind === 'agent' && !action && who === next_actor.who);
  return { what, command: isAtWork ? `loopx status --goal-id ${g.goal.id}` : next_actor.action, merges };
}

/** `usage` is for a caller that has counted the turns in the Goal's history too. */
export function handOverOf(tx: Draft, g: GoalState, usage: UsageTotal | undefined = g.progress.usage): HandOver {
  const done = doneTodos(tx, g);
  const change = isAudited(g) ? g.progress.change : undefined;
  const [headline, spent, next] = [headlineOf(g), describeUsage(usage, g.goal.budget_usd), nextOf(tx, g)];
  const drafts = [
    unprovedSection(done),
    ...changedTestsSections(done),
    changesSection(done, droppedTodos(tx, g), change),
    askedSection(tx, g),
    readFirstSection(g, done, change),
  ];
  const stashing = countWords(stashCommands(filesInTheWay(g)).join(' && '));
  const frame = FRAME_WORDS + stashing + (isAudited(g) && !isVerified(g) ? countWords(TRY_FIRST) : 0);
  return {
    verified: isVerified(g) && !awaitedHandover(g)?.withdrawn,
    headline,
    sections: fitSections(drafts, MOST_WORDS - frame - countWords(headline)),
    spent,
    next,
  };
}
