/** What a phone is shown, and the codes behind its buttons. */

import { createHmac } from 'node:crypto';
import type { Draft } from '../../core/draft.ts';
import { choicesOf } from '../../core/gate/answer.ts';
import { openGates } from '../../core/gate/blocking.ts';
import { needsAdvice } from '../../core/gate/empty-replan.ts';
import type { Gate, GoalState } from '../../core/model.ts';
import { clip, listed, oneLine, printable } from '../../core/text.ts';
import { type Notice, postOn } from '../../core/wait/notices.ts';
import { digest } from '../../system/digest.ts';
import type { PhoneAddress } from './address.ts';
import type { PhoneMessage } from './ntfy.ts';

/** ntfy turns a message of over 4,096 bytes into a file, and Android's push service cuts it a little sooner. */
const MOST_BYTES = 2800;
const BUTTONS_IN_MESSAGE = 3;

/** Each phone is a channel of its own, so that a new one is sent what is still open. */
export const channelOf = ({ topic }: PhoneAddress) => `phone-${digest(topic).slice(0, 4)}`;

/**
 * The code for one answer to one wording of one Gate. It is derived, so a later run knows it with nothing stored. It
 * serves once, since only an open Gate is looked at.
 */
function codeOf({ topic }: PhoneAddress, g: GoalState, gate: Gate, choice: string): string {
  const { id, opened_at, question, options, authority, kind } = gate;
  const meaning = JSON.stringify([g.goal.id, id, opened_at, question, options, authority, kind, choice]);
  return createHmac('sha256', topic).update(meaning).digest('base64url').slice(0, 32);
}

/** The answer that a code stands for now, if any. */
export function answerFor(address: PhoneAddress, g: GoalState, code: string) {
  return openGates(g)
    .flatMap((gate) => choicesOf(gate).map((choice) => ({ gate, choice })))
    .find(({ gate, choice }) => codeOf(address, g, gate, choice) === code);
}

const fits = (text: string) => Buffer.byteLength(JSON.stringify(text)) <= MOST_BYTES;

/** One notice as one message, or as several where it has more than three answers. What is cut short gets no buttons. */
export function messagesFor(address: PhoneAddress, tx: Draft, g: GoalState, notice: Notice): PhoneMessage[] {
  const { gate, who, todos, commands, delivery } = notice;
  const title = oneLine(
    `${postOn(delivery, channelOf(address)) ? 'Reminder: ' : ''}${g.goal.id} waits for ${who}`,
    150,
  );
  const holds = todos.length ? [`It holds up ${listed(todos.map(({ id }) => id))}.`] : [];
  const hasButtons = gate && tx.state.settings.github?.answers !== 'github-only';
  const options = gate?.options.some((option) => option.length > 12) ? gate.options : [];
  const lines = [notice.text, ...options.map((option, index) => `${index + 1}. ${option}`), ...holds];
  const text = printable([...lines, ...(hasButtons ? [] : [delivery.url ?? commands[0] ?? ''])].join('\n'));
  if (!fits(text)) {
    const command = gate ? `loopx gate show ${gate.id}` : 'loopx status';
    return [
      {
        title,
        text: `${clip(text, 600)}\nThis is too long for a phone. Read it with: ${command} --goal-id ${g.goal.id}`,
      },
    ];
  }
  if (!hasButtons) return [{ title, text }];

  const buttons = choicesOf(gate)
    .filter((choice) => choice !== 'approve' || !needsAdvice(g, gate))
    .map((choice) => {
      // A button has room for a word or two, so long options are numbered in the text.
      const number = options.indexOf(choice) + 1;
      return { label: oneLine(number ? `${number}. ${choice}` : choice, 40), code: codeOf(address, g, gate, choice) };
    });
  return Array.from({ length: Math.ceil(buttons.length / BUTTONS_IN_MESSAGE) }, (_, index) => ({
    title,
    text: index ? `More answers to: ${oneLine(notice.text, 200)}` : text,
    buttons: buttons.slice(index * BUTTONS_IN_MESSAGE, (index + 1) * BUTTONS_IN_MESSAGE),
  }));
}
