/** Decides which Gate a comment answers, and how. Each refusal's message is the Markdown of the reply. */
import type { Draft } from '../../core/draft.ts';
import { refused } from '../../core/errors.ts';
import { answerGate } from '../../core/gate/answer.ts';
import type { Access } from '../../core/gate/authority.ts';
import { authorityInWords, mayAnswer } from '../../core/gate/authority.ts';
import { coveredTodos } from '../../core/gate/blocking.ts';
import { correctAnswer } from '../../core/gate/correct.ts';
import { pausesOnRejection, takesInstead } from '../../core/gate/rejection.ts';
import type { Gate, GoalState } from '../../core/model.ts';
import { redacted } from '../../core/secrets.ts';
import { clip, listed } from '../../core/text.ts';
import { msBetween } from '../../core/time.ts';
import { postOn } from '../../core/wait/notices.ts';
import { code, link, paragraphs, text } from '../../render/markdown.ts';
import type { Comment } from '../port/model.ts';
import { type CommentCommand, takePhrase } from './grammar.ts';
import { correctionForms, insteadHint, outcome, replyForms } from './texts.ts';
import { type Thread, type Threads, wordingOf } from './threads.ts';

/** A comment with commands, and all that is known of it. */
export interface Request {
  world: Threads;
  thread: Thread;
  comment: Comment;
  commands: CommentCommand[];
  role: Access;
  /** A later pause or resume on this thread has been taken already. */
  overtaken: boolean;
}

interface Target {
  g: GoalState;
  gate: Gate;
}

export const DECLINED = 'command_declined';
export const decline = (...parts: (string | false | undefined)[]) => refused(DECLINED, paragraphs(...parts));

export const isAnswer = ({ verb }: CommentCommand) =>
  ['approve', 'answer', 'reject', 'instead', 'correct'].includes(verb);

const namesChoice = ({ verb }: CommentCommand) => verb === 'answer' || verb === 'correct';

const allGates = (tx: Draft) =>
  [...tx.state.goals.values()].flatMap((g) => [...g.gates.values()].map((gate) => ({ g, gate })));

const asksBefore = ({ world, thread, comment }: Request, { g, gate }: Target) =>
  world
    .asks(thread.comments)
    .filter((ask) => ask.goal === g.goal.id && ask.notice === `gate:${gate.id}` && ask.comment.id < comment.order);

/** The Gates that the author could see on this thread. A bare "approve" must never land on a later question. */
export function gatesHere(tx: Draft, request: Request): Target[] {
  const { thread, comment } = request;
  return allGates(tx).filter((target) => {
    const { g, gate } = target;
    const post = postOn(gate.delivery, request.world.forge);
    if (
      asksBefore(request, target).length ||
      (post?.thread === thread.number && Number(post.comment_id) < comment.order)
    )
      return true;
    const belongs = [gate.pr, ...coveredTodos(g, gate).map(({ pr }) => pr)].includes(thread.number);
    return belongs && msBetween(comment.at, gate.opened_at ?? tx.now) < 1000;
  });
}

const forms = (targets: Target[]) =>
  paragraphs(...targets.slice(0, 5).map(({ gate }) => `${text(gate.question, 200)}\n${replyForms(gate)}`));

/** A mistyped id must not pass for a note, and so approve whatever is open. */
const LIKE_AN_ID = /^`?(g(ate)?(-[a-z\d]|\d)[\w-]*|[a-z\d]+(-[a-z\d]+)+(?=\W*$))/i;

function findTarget(tx: Draft, request: Request, command: CommentCommand): Target & { rest: string } {
  const all = allGates(tx);
  const here = gatesHere(tx, request);
  // As the author saw them: a sync that was cut short may have taken later comments already.
  const wasOpen = ({ gate }: Target) =>
    gate.status === 'open' || Number(gate.answer?.comment_id) >= request.comment.order;
  const isCorrection = command.verb === 'correct';
  const open = here.filter((target) => (isCorrection ? target.gate.answer : wasOpen(target)));
  const named = takePhrase(
    command.text,
    all.map(({ gate }) => gate.id),
  );
  // With Gate `a` and option `a`, "answer a" chooses the option.
  const option = namesChoice(command) && open.length === 1 && takePhrase(command.text, open[0]?.gate.options ?? []);
  if (
    named &&
    !(
      option &&
      !takePhrase(
        named.rest,
        all.flatMap(({ gate }) => gate.options),
      )
    )
  ) {
    const withId = (targets: Target[]) => targets.filter(({ gate }) => gate.id === named.phrase);
    const anywhere = all.filter(({ gate }) => gate.status === 'open');
    const [target, other] = [open, here, anywhere, all].map(withId).find((found) => found.length) ?? [];
    if (target && !other) return { ...target, rest: named.rest };
    throw decline(`Several Goals have a Gate ${code(named.phrase)}. Answer in the thread where it was asked.`);
  }
  const unknown = !option && LIKE_AN_ID.exec(command.text)?.[1];
  const offered = open.length ? open : all.filter(({ gate }) => gate.status === 'open');
  if (unknown && (!namesChoice(command) || /^g/i.test(unknown)))
    throw decline(`There is no Gate ${code(unknown)}.`, forms(offered));
  const [target, other] = open.length
    ? open
    : here.sort((a, b) => (b.gate.order ?? 0) - (a.gate.order ?? 0)).slice(0, 1);
  if (target && !other) return { ...target, rest: command.text };
  if (isCorrection) throw decline('Name the Gate whose answer is to change: `/loopx correct GATE ANSWER [note]`');
  throw decline(
    other ? 'Several questions are open here, so name the Gate.' : 'No question is open in this thread.',
    forms(offered),
  );
}

interface Choice {
  choice: string;
  /** The words after it say what to do in place of the rejected work. Otherwise they are a note. */
  redirects?: true;
  rest: string;
}

function findChoice(gate: Gate, command: CommentCommand, rest: string): Choice {
  const { verb } = command;
  const choices = gate.options.length ? gate.options : ['approve'];
  if (verb === 'instead') return { choice: 'reject', redirects: true, rest };
  if (verb === 'reject' || (verb === 'approve' && choices.includes('approve'))) return { choice: verb, rest };
  const found = takePhrase(rest, namesChoice(command) ? [...choices, 'reject'] : choices);
  if (found) return { choice: found.phrase, rest: found.rest };
  const other = verb === 'correct' && takePhrase(rest, ['instead']);
  if (other) return { choice: 'reject', redirects: true, rest: other.rest };
  const [word] = rest.split(/\s/);
  const why =
    namesChoice(command) && word
      ? `${code(word)} does not answer Gate ${code(gate.id)}.`
      : `Gate ${code(gate.id)} needs one of its answers.`;
  throw decline(why, verb === 'correct' ? correctionForms(gate) : replyForms(gate));
}

function requireSameQuestion(request: Request, target: Target) {
  const { gate } = target;
  const asks = asksBefore(request, target);
  const reworded = asks.length > 0 && !asks.some(({ wording }) => wording === wordingOf(gate));
  // The margin is for the clock of the machine that opened the Gate.
  const early =
    asks.length === 0 &&
    !gate.delivery.url &&
    msBetween(request.comment.at, gate.opened_at ?? request.comment.at) > 600_000;
  const where = link('as it stands now', gate.delivery.url);
  if (reworded || early)
    throw decline(`That comment is older than the question of Gate ${code(gate.id)} ${where}.`, forms([target]));
}

/** Whether the comment also gives this Gate another answer, as when all the reply forms are pasted. */
function contradicted(tx: Draft, request: Request, gate: Gate, given: Choice): boolean {
  return request.commands.filter(isAnswer).some((command) => {
    try {
      const target = findTarget(tx, request, command);
      if (target.gate !== gate) return false;
      const { choice, redirects } = findChoice(gate, command, target.rest);
      return choice !== given.choice || redirects !== given.redirects;
    } catch {
      return false;
    }
  });
}

function whatFollows(gate: Gate): string {
  const { choice, note, instead } = gate.answer ?? {};
  if (choice !== 'reject') return `The agent's next turn gets the answer${note ? ' and your note' : ''}.`;
  if (instead) return 'The work will be planned again as you say, and then goes on.';
  if (pausesOnRejection(gate)) return 'The Goal is paused.';
  const hint = takesInstead(gate) ? ` ${insteadHint(`/loopx correct ${gate.id} instead`)}` : '';
  return `The work that it blocks will be replanned.${hint}`;
}

export function takeAnswer(tx: Draft, request: Request, command: CommentCommand): string {
  const { comment, role } = request;
  const target = findTarget(tx, request, command);
  const { g, gate } = target;
  const corrects = command.verb === 'correct' && !!gate.answer;
  if (corrects && g.goal.status === 'closed') throw decline(`Goal ${code(g.goal.id)} is closed.`);
  if (gate.status !== 'open' && !corrects) {
    const final = ', and an answer is final unless it is corrected:';
    throw gate.answer ? decline(outcome(gate) + final, correctionForms(gate)) : decline(`${outcome(gate)}.`);
  }
  if (!mayAnswer(gate.authority, comment.author, role)) {
    throw decline(
      `Gate ${code(gate.id)} takes an answer only from ${text(authorityInWords(gate.authority))}, who can reply:`,
      replyForms(gate),
    );
  }
  requireSameQuestion(request, target);
  const chosen = findChoice(gate, command, target.rest);
  const { choice, redirects, rest } = chosen;
  if (contradicted(tx, request, gate, chosen))
    throw decline(`That gives Gate ${code(gate.id)} more than one answer. Send one line.`, replyForms(gate));
  const words = /[\p{L}\p{N}]/u.test(rest) ? clip(redacted(rest), 4000) : undefined;
  const comment_id = comment.review ? undefined : comment.id;
  const answer = {
    choice,
    ...(redirects ? { instead: words ?? '' } : { note: words }),
    via: request.world.forge,
    comment_id,
    url: comment.url,
  };
  if (corrects) {
    const { revisit } = correctAnswer(tx, g, gate, answer);
    const again = revisit.length
      ? ` This work rested on the old answer, and is looked at again: ${listed(revisit.map(code), 20)}.`
      : '';
    return `Recorded: the answer to Gate ${code(gate.id)} is now ${code(choice)}, by ${text(comment.author)}.${again}`;
  }
  answerGate(tx, g, gate, answer);
  return `Recorded: Gate ${code(gate.id)} is answered ${code(choice)} by ${text(comment.author)}. ${whatFollows(gate)}`;
}
