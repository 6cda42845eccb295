import type { PhoneAddress } from '../../app/phone/address.ts';
import { answerFor, channelOf, messagesFor } from '../../app/phone/messages.ts';
import { type PhoneMessage, publish, readPresses } from '../../app/phone/ntfy.ts';
import type { Session } from '../../app/session/session.ts';
import type { Actor } from '../../core/draft.ts';
import { blocksWrites } from '../../core/error-codes.ts';
import { LoopxError, messageOf } from '../../core/errors.ts';
import { answerGate } from '../../core/gate/answer.ts';
import { openGates } from '../../core/gate/blocking.ts';
import { oneLine } from '../../core/text.ts';
import { noticesOf, owed, postOn, recordDelivery } from '../../core/wait/notices.ts';
import type { RunContext } from './context.ts';

/** A public server allows one request in five seconds. */
const PAUSE_MS = 10_000;

/** Sends what waits for a person to their phone, and takes the answers of its buttons. It only makes requests. */
export class Phone {
  private readonly channel: string;
  /** For each Goal: the last press that has been looked at, and when to ask for more. */
  private readonly reading = new Map<string, { after?: string; dueAt: number }>();
  /** After a failure, nothing is sent before this time. */
  private sendAt = 0;

  constructor(
    private readonly run: RunContext,
    readonly address: PhoneAddress,
    /** The person who started the run, in whose name the answers are given. */
    private readonly person: Actor,
  ) {
    this.channel = channelOf(address);
  }

  /** Takes answers first, so that no reminder goes out for a question that was answered while no run was up. */
  async attend(goalId: string, session: Session, { isChanged }: { isChanged: boolean }) {
    await this.takeAnswers(goalId, session);
    if (isChanged || this.sendAt) await this.sendNotices(session);
  }

  private afterPause(goals = 1): number {
    return this.run.pace.now() + (this.run.hooks.pace?.pollMs ?? PAUSE_MS) * goals;
  }

  private async sendNotices(session: Session) {
    const { channel, address, run } = this;
    if (run.pace.now() < this.sendAt) return;
    const due = await session.peek((tx) => {
      const g = session.goal(tx);
      return noticesOf(g, tx.now)
        .filter(({ kind, delivery }) => kind !== 'runner' && owed(delivery, channel, tx.now))
        .map((notice) => ({ notice, messages: messagesFor(address, tx, g, notice) }));
    });
    for (const { notice, messages } of due) {
      const { key, text, delivery } = notice;
      const error = await this.send(messages);
      if (run.signal.aborted) return;
      // A failure is recorded once, since waiting must cost no commits.
      if (error && (delivery.error || delivery.status === 'delivered')) return;
      const earlier = postOn(delivery, channel);
      await session.change('notify', { key }, (tx, g) => {
        const reminder = earlier && { at: earlier.at, reminders: (earlier.reminders ?? 0) + 1, reminded_at: tx.now };
        // A question that was reworded meanwhile has reached nobody.
        if (noticesOf(g, tx.now).some((now) => now.key === key && now.text === text))
          recordDelivery(tx, g, key, channel, error ? { error } : { post: reminder ?? { at: tx.now } });
        return {};
      });
      if (error) return;
    }
  }

  /** Gives why they were not all taken. */
  private async send(messages: PhoneMessage[]): Promise<string | undefined> {
    try {
      for (const message of messages) await publish(this.address, message, this.run.signal);
      this.sendAt = 0;
      return undefined;
    } catch (error) {
      this.sendAt = this.afterPause();
      this.report(error);
      return messageOf(error);
    }
  }

  private report(error: unknown) {
    if (!this.run.signal.aborted)
      this.run.notice(`Your phone is cut off, because ${messageOf(error)}. loopx keeps trying.`);
  }

  private async takeAnswers(goalId: string, session: Session) {
    const { address, run } = this;
    const reading = this.reading.get(goalId) ?? { dueAt: 0 };
    if (run.pace.now() < reading.dueAt) return;
    const isAsked = await session.peek((tx) =>
      openGates(session.goal(tx)).some(({ delivery }) => delivery.error || postOn(delivery, this.channel)),
    );
    if (!isAsked) return void this.reading.delete(goalId);
    this.reading.set(goalId, reading);
    reading.dueAt = this.afterPause(this.reading.size);
    const presses = await readPresses(address, reading.after, run.signal).catch((error) => this.report(error));
    for (const { id, code } of presses ?? []) {
      await this.answer(session, code).catch((error: unknown) => {
        // The press is read again once the state can be written.
        if (!(error instanceof LoopxError) || blocksWrites(error)) throw error;
        run.notice(`An answer from your phone was not taken. ${error.message}`);
      });
      reading.after = id;
    }
  }

  private async answer(session: Session, code: string) {
    if (!(await session.peek((tx) => !!answerFor(this.address, session.goal(tx), code)))) return;
    // The code is looked up again on the newest state, since the Gate may have been reworded or answered.
    const { goal_id, gate, choice } = await session.with({ actor: this.person }).change('gate answer', {}, (tx, g) => {
      const found = answerFor(this.address, g, code);
      if (found) answerGate(tx, g, found.gate, { choice: found.choice, via: 'phone' });
      return { gate: found?.gate.id, choice: found?.choice ?? '' };
    });
    if (!gate) return;
    const text = `Gate ${gate} was answered from your phone: ${oneLine(choice)}`;
    this.run.notice(text);
    this.run.wake();
    await this.send([{ title: `${goal_id} has your answer`, text }]);
  }
}
