/** What each comment command does to the state. It returns the Markdown of its reply, or throws that as a refusal. */

import type { Draft } from '../../core/draft.ts';
import { pauseGoal, resumeGoal } from '../../core/goal/status.ts';
import type { GoalState } from '../../core/model.ts';
import { isPausedByIssue, issueId } from '../../core/pull/issue.ts';
import { openRepair } from '../../core/pull/repair.ts';
import { watchPull } from '../../core/pull/standing.ts';
import { redacted } from '../../core/secrets.ts';
import { clip, oneLine } from '../../core/text.ts';
import { addTodo } from '../../core/todo/edit.ts';
import { block, code, paragraphs } from '../../render/markdown.ts';
import { visibleText } from '../issues/request-text.ts';
import { remarkLine } from '../pulls/failure.ts';
import { decline, gatesHere, isAnswer, type Request, takeAnswer } from './answers.ts';
import { textsFor } from './discreet.ts';
import { type CommentCommand, takePhrase } from './grammar.ts';
import { revertByComment, steerByComment } from './steering.ts';
import { HELP, replyForms, todoName } from './texts.ts';

const MOST_COMMANDS = 10;

export const EDITED = 'An edited comment is never taken, since anyone with write access can edit it. Post a new one.';

/** Refusals that need no look at the state. */
export function requireValidCommand({ comment, commands, role }: Request, command: CommentCommand) {
  if (comment.edited) throw decline(EDITED);
  if (commands.length > MOST_COMMANDS) throw decline(`A comment may hold at most ${MOST_COMMANDS} commands.`);
  if (command.verb === 'unknown') throw decline(`${code(command.text)} is not a command. These are:`, HELP);
  if (role === 'read' && !isAnswer(command) && command.verb !== 'misplaced') {
    throw decline(`${code(`/loopx ${command.verb}`)} needs write access to this repository.`);
  }
}

/** The Goal that the command names first, else the one that this thread belongs to, else the only one. */
function findGoal(
  tx: Draft,
  { world, thread }: Request,
  { verb, text }: CommentCommand,
): { g: GoalState; rest: string } {
  const open = [...tx.state.goals.values()].filter(({ goal }) => goal.status !== 'closed');
  const asked = world.asks(thread.comments).map(({ goal }) => goal);
  const here = open.filter(
    ({ goal, pulls }) =>
      goal.issue === thread.number ||
      pulls.has(String(thread.number)) ||
      [world.goalOf(thread), ...asked].includes(goal.id),
  );
  const ended = tx.state.goals.get(issueId(thread.number));
  if (ended?.goal.status === 'closed' && ended.goal.issue) throw decline(`Goal ${code(ended.goal.id)} is closed.`);
  const candidates = here.length ? here : open;
  // A Goal's id may be an ordinary word, so it is looked for in a Todo's text only where it is needed.
  const named =
    (candidates.length > 1 || !['todo', 'fix', 'steer', 'revert'].includes(verb)) &&
    takePhrase(
      text,
      open.map(({ goal }) => goal.id),
    );
  const [g, other] = named ? open.filter(({ goal }) => goal.id === named.phrase) : candidates;
  if (g && !other) return { g, rest: named ? named.rest : text };
  if (!g) throw decline(`No Goal is open.${thread.pull ? '' : ' To make one of this issue, comment `/loopx start`.'}`);
  throw decline(
    'Several Goals are open, so name one:',
    block(candidates.map(({ goal }) => `/loopx ${verb} ${goal.id} ${oneLine(text, 200)}`.trim())),
  );
}

/** What the command refers to: the issue that it was typed on, or the remarks of its review. */
function context(g: GoalState, { world, thread, comment }: Request): string {
  const { issue, pull } = thread;
  if (comment.review) return comment.review.remarks.map((remark) => remarkLine(remark, 600)).join('\n');
  if (pull || !issue || world.goalOf(thread) || g.goal.issue === issue.number) return '';
  return `On issue #${issue.number}: ${visibleText(issue.title)}\n${clip(visibleText(issue.body), 8000)}`;
}

function addWork(tx: Draft, g: GoalState, request: Request, { verb }: CommentCommand, typed: string): string {
  const { thread, comment } = request;
  const text = clip(redacted(typed), 8000);
  if (!text) throw decline(`Say what to do: ${code(`/loopx ${verb} TEXT`)}`);
  const [title = ''] = text.trim().split('\n');
  const source = `Asked by ${comment.author}: ${comment.url}`;
  const body = [text !== oneLine(title, 200) && text, context(g, request).trim(), source].filter(Boolean).join('\n');
  if (verb === 'todo') {
    const todo = Object.assign(addTodo(tx, g, { title: oneLine(title, 200), body }), { quoted: true });
    return `Added to Goal ${code(g.goal.id)}: ${todoName(todo)}`;
  }
  if (thread.pull?.state !== 'open')
    throw decline('`/loopx fix` works on an open pull request. For other work, use `/loopx todo TEXT`.');
  const pull = watchPull(tx, g, thread.number);
  if (!thread.pull.fork) pull.branch = thread.pull.branch;
  // A review that requests changes has a repair already, with all its text.
  const requested = pull.repairs?.find(({ kind, key }) => kind === 'review' && key === String(comment.review?.id));
  const todo = requested
    ? g.todos.get(requested.todo)
    : openRepair(tx, g, pull, { kind: 'fix', key: `${comment.ref} ${oneLine(title, 40)}`, title, body });
  return todo ? `An agent will repair this pull request: ${todoName(todo)}` : 'That repair is done already.';
}

const openForms = (tx: Draft, request: Request) =>
  gatesHere(tx, request).flatMap(({ gate }) => (gate.status === 'open' ? replyForms(gate) : []));

/** Carries out a command, and returns its reply. An answer in mid-line gets none where no question is open. */
export function applyCommand(tx: Draft, request: Request, command: CommentCommand): string | undefined {
  const { verb } = command;
  if (verb === 'misplaced') {
    const forms = openForms(tx, request);
    return forms.length
      ? paragraphs('That was not taken as an answer. A command must start a line, outside a code block:', ...forms)
      : undefined;
  }
  // Under an open question, a mistyped command was most likely meant to answer it.
  const forms = verb === 'unknown' ? openForms(tx, request) : [];
  if (forms.length)
    throw decline(
      `${code(command.text)} is not a command. ${code('/loopx help')} lists them. To answer, post one of these lines:`,
      ...forms,
    );
  requireValidCommand(request, command);
  if (isAnswer(command)) return takeAnswer(tx, request, command);
  if (verb === 'help') return HELP;
  if (verb === 'accept')
    throw decline('`/loopx accept` works on a proposal: an open pull request against the state branch.');
  const { g, rest } = findGoal(tx, request, command);
  if (verb === 'status') return textsFor(request.world).standing(tx, g);
  if (verb === 'steer') return steerByComment(tx, g, request, rest);
  if (verb === 'revert') return revertByComment(tx, g, request, rest);
  if (verb === 'todo' || verb === 'fix') return addWork(tx, g, request, command, rest);
  if (request.overtaken) return 'A later `/loopx pause` or `/loopx resume` has overtaken that one.';
  if (verb === 'resume' && isPausedByIssue(g) && !request.world.gone.has(g.goal.issue ?? 0))
    throw decline(`Goal ${code(g.goal.id)} follows its issue. Comment \`/loopx start\` there, once that is open.`);
  if (verb === 'pause') pauseGoal(tx, g, oneLine(redacted(rest)) || undefined);
  else resumeGoal(tx, g);
  return `Goal ${code(g.goal.id)} is ${verb === 'pause' ? 'paused. No turn starts until `/loopx resume`' : 'active'}.`;
}
