/**
 * What is posted in a public repository whose state is private. These texts hold ids and fixed words, and nothing that a
 * person or an agent has written.
 */

import type { Draft } from '../../core/draft.ts';
import type { GoalState } from '../../core/model.ts';
import { goalStatus } from '../../core/status.ts';
import { toMinute } from '../../core/time.ts';
import { block, code, link, paragraphs } from '../../render/markdown.ts';
import type { CommentCommand } from './grammar.ts';
import { goalIssue, goalIssueTitle, issueStatus, pullStatus, standing } from './status-text.ts';
import { dropped, mentions, outdatedCall, over, question, reminder } from './texts.ts';

const USUAL = {
  ...{ question, reminder, over, outdatedCall, dropped },
  ...{ standing, pullStatus, issueStatus, goalIssue, goalIssueTitle },
};

const AWAITED = { user: 'a person', agent: 'an agent', external: 'something outside, such as CI', none: 'nothing' };

const readInClone = (g: GoalState, command: string) =>
  `The state is private, so read the rest with ${code(`loopx ${command} --goal-id ${g.goal.id}`)}.`;

function discreetStanding(tx: Draft, g: GoalState): string {
  const { id, status } = g.goal;
  if (status === 'closed') return standing(tx, g);
  const now = status === 'paused' ? 'is paused' : `waits for ${AWAITED[goalStatus(tx, g).next_actor.kind]}`;
  return `**Goal ${code(id)}** ${now}. ${readInClone(g, 'status')}`;
}

const DISCREET: typeof USUAL = {
  question(_tx, g, { gate }, audience) {
    const lead = `${mentions(audience)}Goal ${code(g.goal.id)}`;
    if (!gate) return `${lead} waits for you. ${readInClone(g, 'status')}`;
    const yes = gate.options.length ? `/loopx answer ${gate.id} OPTION` : `/loopx approve ${gate.id}`;
    return paragraphs(
      `${lead} needs a decision (Gate ${code(gate.id)}). ${readInClone(g, `gate show ${gate.id}`)}`,
      'Answer there, or reply with one of these lines. Anybody can read your reply.',
      block([yes, `/loopx reject ${gate.id}`]),
    );
  },
  reminder: ({ since }, audience, url) =>
    `${mentions(audience)}${link('This', url)} has waited since ${toMinute(since)} UTC.`,
  over: (gate, now) =>
    gate.status === 'open' ? over(gate, now) : `Gate ${code(gate.id)} was ${gate.answer ? 'answered' : 'withdrawn'}.`,
  outdatedCall: () => 'This call is out of date. A new comment says when the work is ready.',
  dropped: (g, { id }) =>
    `Goal ${code(g.goal.id)} has dropped ${code(id)}, so no agent works on this pull request. Close it, or take it over.`,
  standing: discreetStanding,
  pullStatus: (tx, g, { state }) =>
    state === 'open' ? discreetStanding(tx, g) : `**This pull request of Goal ${code(g.goal.id)} was ${state}.**`,
  issueStatus: discreetStanding,
  goalIssue: discreetStanding,
  goalIssueTitle: (g) => `loopx: Goal ${g.goal.id}`,
};

export const textsFor = ({ hidesState }: { hidesState: boolean }) => (hidesState ? DISCREET : USUAL);

export const DISCREET_REFUSAL =
  'That was not done. The reason could quote the private state, so try the same with the `loopx` command, which gives it.';

/** What may be shown of the reply to a command that was carried out. */
export function discreetReply({ verb }: CommentCommand, reply: string): string {
  if (verb === 'misplaced')
    return 'That was not taken as an answer. A command must start a line, outside a code block.';
  return ['help', 'status', 'pause', 'resume'].includes(verb) ? reply : 'Recorded.';
}
