import type { Draft } from '../../core/draft.ts';
import { choicesOf } from '../../core/gate/answer.ts';
import type { GoalState } from '../../core/model.ts';
import { listed, oneLine, printable } from '../../core/text.ts';
import { durationMs } from '../../core/time.ts';
import { type Notice, noticesOf, owed, postOn, recordDelivery } from '../../core/wait/notices.ts';
import { tailOf } from '../../system/log-file.ts';
import type { Session } from '../session/session.ts';

export interface Owed {
  goal: string;
  channel: string;
  notice: Notice;
  /** How many reminders this one makes. The first delivery is none. */
  reminder: number;
}

/** The first messages and the reminders that each notifier of the config file should send now. */
export function owedNotices({ config }: Session, tx: Draft, g: GoalState): Owed[] {
  return Object.keys(config.notify ?? {}).flatMap((channel) =>
    noticesOf(g, tx.now).flatMap((notice) => {
      const post = postOn(notice.delivery, channel);
      const reminder = post ? (post.reminders ?? 0) + 1 : 0;
      return owed(notice.delivery, channel, tx.now) ? { goal: g.goal.id, channel, notice, reminder } : [];
    }),
  );
}

/** What a notifier reads on standard input. `text` is the whole message, which is all that most chat webhooks need. */
function messageFor({ goal, notice, reminder }: Owed) {
  const { key, kind, id, who, since, text, todos, commands, gate, delivery } = notice;
  const title = `${reminder ? 'Reminder: ' : ''}${goal} waits for ${who}`;
  const blocks = todos.map((todo) => todo.id);
  const lines = [title, text, ...(blocks.length ? [`It holds up ${listed(blocks)}.`] : []), ...commands, delivery.url];
  return {
    goal_id: goal,
    key,
    kind,
    id,
    who,
    since,
    reminder,
    title,
    question: text,
    options: gate ? choicesOf(gate) : [],
    blocks,
    commands,
    url: delivery.url,
    text: printable(lines.filter(Boolean).join('\n')),
  };
}

async function send(session: Session, each: Owed) {
  const { launcher, signal } = session.checkout;
  const { run = '', timeout = '1m' } = session.config.notify?.[each.channel] ?? {};
  const message = messageFor(each);
  const log = session.local.writeText(`logs/notify-${encodeURIComponent(each.channel)}.log`, '');
  const launch = {
    variables: { LOOPX_TITLE: oneLine(message.title), LOOPX_QUESTION: oneLine(message.question) },
    input: `${JSON.stringify(message)}\n`,
    log,
    timeoutMs: durationMs(timeout),
    signal,
  };
  let exit = await launcher.run({
    ...launch,
    run,
    role: 'notifier',
    cwd: session.notifierFolder,
  });
  if (!exit.ok && launcher.policy.callersSandbox) {
    // A sandbox may have no network. The agent could have edited the notifier, so only the committed one runs outside.
    const { asCommitted } = await import('./committed.ts');
    const outside = await asCommitted(session, each.channel, (run, cwd) =>
      launcher.run({ ...launch, role: 'committed_notifier', run, cwd }),
    );
    exit = outside ?? { ...exit, how: `${exit.how} in the agent's sandbox, which only a committed notifier may leave` };
  }
  // Addresses are left out of the error, since whoever knows a webhook's address can post to it.
  const said = oneLine(tailOf(log, 1).replace(/\w+:\/\/\S+/g, '[url]'), 200);
  return { ...each, how: exit.ok ? undefined : `it ${exit.how}`, said, hasTimedOut: exit.stopped === 'timeout' };
}

/**
 * Runs the notifiers and records their exit codes in one commit. Returns what to tell the caller.
 * `also` is a draft that should show the deliveries as well.
 */
export async function sendAll(session: Session, due: Owed[], also?: Draft): Promise<string[]> {
  const sent: Awaited<ReturnType<typeof send>>[] = [];
  for (const each of due) {
    // A notifier that is down would make every further question wait for its timeout.
    const down = sent.find(({ channel, hasTimedOut }) => channel === each.channel && hasTimedOut);
    sent.push(down ? { ...down, ...each } : await send(session, each));
  }
  const record = (tx: Draft) => {
    for (const { goal, channel, notice, reminder, how, said } of sent) {
      const g = tx.state.goals.get(goal);
      const { at = tx.now } = postOn(notice.delivery, channel) ?? {};
      const post = reminder ? { at, reminders: reminder, reminded_at: tx.now } : { at };
      // A failure is recorded once. Its wording may change with every try, and waiting must cost no commits.
      if (!g || (how && (notice.delivery.error || notice.delivery.status === 'delivered'))) continue;
      recordDelivery(tx, g, notice.key, channel, how ? { error: `${how}${said && `: ${said}`}` } : { post });
    }
    return {};
  };
  if (sent.length) await session.with({ op_id: undefined }).write('notify', {}, record);
  if (also) record(also);
  return sent.map(({ notice, channel, reminder, how, said }) => {
    const what = `${notice.kind === 'gate' ? 'Gate' : 'the'} ${notice.kind === 'review' ? 'review of ' : ''}"${notice.id}"`;
    if (how) return `Notifier ${channel} did not deliver ${what}: ${how}${said && `: ${said}`}`;
    return `Notifier ${channel} ${reminder ? `sent reminder ${reminder} of` : 'delivered'} ${what}.`;
  });
}

/** Sends the first deliveries and the reminders that are due in one Goal. */
export const deliver = async (session: Session, goal?: string) =>
  sendAll(session, await session.peek((tx) => owedNotices(session, tx, session.goal(tx, goal))));
