/** The wording of questions and reminders. */

import type { Draft } from '../../core/draft.ts';
import { Frontier } from '../../core/frontier.ts';
import { choicesOf } from '../../core/gate/answer.ts';
import { authorityInWords } from '../../core/gate/authority.ts';
import { takesInstead } from '../../core/gate/rejection.ts';
import type { Gate, GoalState, Todo } from '../../core/model.ts';
import { objectors } from '../../core/pull/standing.ts';
import { listed } from '../../core/text.ts';
import { toMinute } from '../../core/time.ts';
import type { Notice } from '../../core/wait/notices.ts';
import { block, code, link, paragraphs, quote, text } from '../../render/markdown.ts';

export const HELP = block([
  '/loopx approve [GATE] [note]         say yes to a question',
  '/loopx answer [GATE] OPTION [note]   choose an option',
  '/loopx reject [GATE] [note]          say no; the work stays blocked',
  '/loopx instead [GATE] TEXT           say no, and have this done',
  '/loopx correct [GATE] ANSWER [note]  replace an earlier answer',
  '/loopx start [TEXT]                  make a Goal of this issue',
  '/loopx merge                         merge this PR as it was judged',
  '/loopx fix TEXT                      have an agent repair this PR',
  '/loopx todo TEXT                     add work',
  '/loopx steer TEXT                    say what you want changed',
  '/loopx revert TODO [reason]          take a landed Todo out',
  '/loopx accept                        accept this proposal',
  '/loopx pause | resume | status | help',
]);

export const todoName = ({ id, title }: Pick<Todo, 'id' | 'title'>) => `${code(id)} ${text(title, 100)}`;

function todoNames(todos: Todo[]): string {
  const more = todos.length > 5 ? `; and ${todos.length - 5} more` : '';
  return todos.slice(0, 5).map(todoName).join('; ') + more;
}

export function replyForms({ id, options }: Gate): string {
  const yes = options.length
    ? options.map((option) => `/loopx answer ${id} ${option.replace(/\s+/g, ' ')}`)
    : [`/loopx approve ${id}`];
  return block([...yes, `/loopx reject ${id}`]);
}

export const correctionForms = (gate: Gate) =>
  block(choicesOf(gate).map((choice) => `/loopx correct ${gate.id} ${choice.replace(/\s+/g, ' ')}`));

export const insteadHint = (command: string) =>
  `A rejection stops the work. To have it go on in another way, reply ${code(command)} and say what to do.`;

/** A question of loopx's own already says what a rejection does. */
const insteadHintOnOwnGate = (command: string) =>
  `To have something else done without being asked again, reply ${code(command)} and say what to do.`;

export const mentions = (logins: string[]) => logins.map((login) => `@${login} `).join('');

function blocked({ gate, todos }: Notice): string {
  if (gate?.blocks_goal) return 'the whole Goal';
  const agent = gate?.blocks_lane && `agent ${code(gate.blocks_lane)}`;
  const scope = gate?.scope && `decisions on ${code(gate.scope)}`;
  return [todoNames(todos), agent, scope].filter(Boolean).join('; ') || 'nothing';
}

function howToMerge(g: GoalState, pr: number): string {
  const pull = g.pulls.get(String(pr));
  const against = pull ? objectors(pull) : [];
  return paragraphs(
    against.length > 0 &&
      `A request for changes by ${text(listed(against))} still stands. It needs their approval, or to be dismissed, before the merge.`,
    'Merge it, with the button or `/loopx merge`. For changes, request them in a review, or comment `/loopx fix` and what to change.',
  );
}

export function question(tx: Draft, g: GoalState, notice: Notice, audience: string[]): string {
  const { gate } = notice;
  const lead = `${mentions(audience)}Goal ${code(g.goal.id)}`;
  if (!gate && notice.pr) {
    const next = notice.key.startsWith('draft:')
      ? 'Mark it as ready for review, or comment `/loopx fix` and what it lacks.'
      : howToMerge(g, notice.pr);
    return paragraphs(`${lead} waits for you. ${text(notice.text)}.`, next);
  }
  if (!gate) return paragraphs(`${lead} waits for you.`, quote(notice.text), block(notice.commands, 'sh'));
  const frontier = new Frontier(g, tx.now);
  const running = g.goal.status === 'active' ? [...g.todos.values()].filter((todo) => !frontier.obstacle(todo)) : [];
  return paragraphs(
    `${lead} needs a decision from ${text(authorityInWords(gate.authority))} (Gate ${code(gate.id)}).`,
    quote(gate.question),
    `- **Blocked:** ${blocked(notice)}\n- **Goes on meanwhile:** ${todoNames(running) || 'nothing'}`,
    'Reply with one of these lines. Whatever you write after it reaches the agent as a note.',
    replyForms(gate),
    takesInstead(gate) && (gate.origin ? insteadHintOnOwnGate : insteadHint)(`/loopx instead ${gate.id}`),
  );
}

export const reminder = (notice: Notice, audience: string[], url: string) =>
  paragraphs(
    `${mentions(audience)}${link('This', url)} has waited since ${toMinute(notice.since)} UTC.`,
    quote(notice.text, 3),
    notice.gate && replyForms(notice.gate),
  );

/** How a Gate ended, as a clause. */
export const outcome = ({ id, answer, replaced }: Gate) =>
  `Gate ${code(id)} was ${answer ? `${link(replaced ? 'corrected to' : 'answered', answer.url)} ${code(answer.choice)} by ${text(answer.by)}` : 'withdrawn'}`;

/** Takes the place of a question that can no longer be answered there. */
export function over(gate: Gate, now: string | undefined): string {
  if (gate.status === 'open') return `Gate ${code(gate.id)} is now asked ${link('in another comment', now)}.`;
  return paragraphs(`${outcome(gate)}.`, quote(gate.question));
}

/** Takes the place of a call to merge. `work` is what has come up since. */
export const outdatedCall = (work: Todo[]) =>
  work.length
    ? paragraphs(
        `More work came up after this call to merge: ${todoNames(work)}`,
        'A new comment says when it is done.',
      )
    : 'A later comment replaces this call to merge.';

export function dropped(g: GoalState, todo: Todo): string {
  const reason = todo.notes.findLast(({ kind }) => kind === 'dropped')?.text;
  return paragraphs(
    `Goal ${code(g.goal.id)} has dropped ${todoName(todo)}, so no agent works on this pull request. Close it, or take it over.`,
    reason && quote(reason),
  );
}
