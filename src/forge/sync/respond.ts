import type { Session } from '../../app/session/session.ts';
import { EXIT, LoopxError } from '../../core/errors.ts';
import { brokenGoalIds } from '../../core/goal/select.ts';
import { issueId } from '../../core/pull/issue.ts';
import { link, paragraphs, text } from '../../render/markdown.ts';
import { DECLINED, decline, type Request } from '../comments/answers.ts';
import { applyCommand, EDITED, requireValidCommand } from '../comments/commands.ts';
import { DISCREET_REFUSAL, discreetReply } from '../comments/discreet.ts';
import { type CommentCommand, isTalk, parseCommands } from '../comments/grammar.ts';
import type { Thread, Threads } from '../comments/threads.ts';
import type { Comment } from '../port/model.ts';
import { type ForgeWrite, postOnce } from './plan.ts';
import type { Publisher } from './publisher.ts';
import type { SyncState } from './state.ts';

/**
 * Carries out a command that is not a rule on the state, and gives its reply; or nothing, if it is not its own. In the
 * repository of the code, neither the reply nor a refusal may quote more of the state than ids.
 */
export type Handler = (session: Session, request: Request, command: CommentCommand) => Promise<string | undefined>;

/** A command's receipt is what keeps it from being taken twice, even if its reply is deleted. */
const opId = ({ forge }: SyncState, comment: Comment, index: number) => `${forge}-comment-${comment.ref}-${index + 1}`;

const pausedOrResumed = (run: SyncState, comment: Comment) =>
  parseCommands(comment.body).some(
    ({ verb }, index) => ['pause', 'resume', 'start'].includes(verb) && run.receipt(opId(run, comment, index)),
  );

async function handleCommand(
  run: SyncState,
  request: Request,
  command: CommentCommand,
  index: number,
  handlers: Handler[],
): Promise<string | undefined> {
  const op_id = opId(run, request.comment, index);
  const session = run.session.with({ op_id, actor: { kind: 'person', id: request.comment.author, confirmed: true } });
  const { hidesState } = request.world;
  const shown = (reply: string | undefined) => (reply && hidesState ? discreetReply(command, reply) : reply);
  const earlier = () => {
    const receipt = run.receipt(op_id);
    return receipt && shown(String(receipt.result?.reply ?? `Recorded: ${text(receipt.summary)}`));
  };
  const handled = async () => {
    for (const handler of handlers) {
      const reply = await handler(session, request, command);
      if (reply) return reply;
    }
    return undefined;
  };
  const rule = async () => {
    // These refusals quote no state, and so keep their words.
    if (hidesState && command.verb !== 'misplaced') requireValidCommand(request, command);
    try {
      return shown(
        (await run.apply(command.verb, (tx) => ({ reply: applyCommand(tx, request, command) }), session)).reply,
      );
    } catch (error) {
      throw hidesState && error instanceof LoopxError && error.code === DECLINED ? decline(DISCREET_REFUSAL) : error;
    }
  };
  try {
    return earlier() ?? (await handled()) ?? (await rule());
  } catch (error) {
    const refusal = error instanceof LoopxError && (error.exit === EXIT.refused || error.exit === EXIT.input);
    if (!refusal || error.code === 'history_rewritten') throw error;
    if (error.code === DECLINED) return error.message;
    await run.refresh();
    return earlier() ?? (hidesState ? DISCREET_REFUSAL : `That was not done. ${text(error.message)}`);
  }
}

/** Whether a command may be meant for a Goal that cannot be read. Refusing it would lose it, so it waits. */
function mayBeForBrokenGoal(run: SyncState, world: Threads, thread: Thread): boolean {
  const broken = brokenGoalIds(run.tx.state);
  const meant = [
    world.goalOf(thread),
    issueId(thread.number),
    ...world.ours(thread.comments).map(({ key }) => key.split(' ')[1]),
  ];
  return broken.length > 0 && (run.openGoals.length === 0 || meant.some((goal) => broken.includes(goal ?? '')));
}

const replyTo = ({ author, url }: Comment, replies: string[]) =>
  paragraphs(`In reply to ${link(text(author), url)}:`, ...replies);

/** Someone who mends a command in place would wait for ever, so they are told once that the edit is not taken. */
function repliesToEdits(world: Threads, thread: Thread): ForgeWrite[] {
  const ours = world.ours(thread.comments);
  return thread.comments.flatMap((comment) => {
    const key = `reply ${comment.ref}`;
    const first = comment.edited && !comment.review && ours.find((each) => each.key === key)?.comment;
    if (!thread.open || !first || first.body.includes(EDITED) || isTalk(parseCommands(comment.body))) return [];
    const body = replyTo(comment, [`${link('The earlier reply', first.url)} stands. ${EDITED}`]);
    return postOnce(world, thread, `${key} edited`, body, `Reply to an edit by ${comment.author}`);
  });
}

/** Takes each new command, oldest first, and returns the replies. Every change is committed before it is confirmed. */
export async function respond(
  run: SyncState,
  world: Threads,
  { roleOf, repository, replies: known }: Publisher,
  handlers: Handler[],
): Promise<ForgeWrite[]> {
  const pending = world.unanswered([...world.threads.values()].flatMap(({ comments }) => comments));
  // A comment may be newer than the state that was read before it.
  if (pending.length > 0) await run.refresh();
  const steps = [...world.threads.values()].flatMap((thread) => repliesToEdits(world, thread));
  /** After a failure the rest of that thread waits, so that the earliest answer still wins. */
  const stopped = new Set<number>();
  for (const { comment, commands } of pending) {
    const thread = world.threads.get(comment.thread) as Thread;
    if (stopped.has(thread.number) || mayBeForBrokenGoal(run, world, thread)) continue;
    const replies =
      known.get(comment.ref) ??
      (await run.recordingFailure(thread.number, async () => {
        if (comment.review && !isTalk(commands)) comment.edited = await repository.isEditedInReview(comment);
        const overtaken = thread.comments.some((later) => later.order > comment.order && pausedOrResumed(run, later));
        const role = isTalk(commands) ? 'read' : await roleOf(comment.author);
        const request = { world, thread, comment, commands, overtaken, role };
        const said = new Set<string | undefined>();
        for (const [index, command] of commands.entries())
          said.add(await handleCommand(run, request, command, index, handlers));
        return [...said].flatMap((reply) => reply || []);
      }));
    if (!replies) stopped.add(thread.number);
    if (!replies?.length) continue;
    known.set(comment.ref, replies);
    const body = replyTo(comment, replies);
    steps.push(...postOnce(world, thread, `reply ${comment.ref}`, body, `Reply to ${comment.author}`));
  }
  return steps;
}
