import type { Server } from '@modelcontextprotocol/sdk/server/index.js';
import { answerInHost, type HostAnswer, type Question, questionsAt } from '../app/host/elicit.ts';
import type { Session } from '../app/session/session.ts';
import { messageOf } from '../core/errors.ts';
import { printable } from '../core/text.ts';

/** The agent stands still while the dialog is up, so an absent person must not hold it for long. */
const DIALOG_TIMEOUT_MS = 120_000;

const inWords = ({ choice, note, instead }: HostAnswer) =>
  [choice, note && `Note: ${note}`, instead && `They want this instead: ${instead}`].filter(Boolean).join('. ');

/** The person at the host, reached through the host's own dialog. The model can neither see nor fill it. */
export class Person {
  private readonly asked = new Set<string>();

  constructor(private readonly server: Server) {}

  /** Puts those of these Gates that are open and new to the person, until one gets no answer. Returns a line for each answer. */
  async ask(session: Session, revision: string, ids: string[]): Promise<string[]> {
    if (ids.length === 0 || !this.server.getClientCapabilities()?.elicitation) return [];
    const lines: string[] = [];
    for (const question of await questionsAt(session, revision)) {
      const key = `${question.goal_id}/${question.id}`;
      if (!ids.includes(question.id) || this.asked.has(key)) continue;
      this.asked.add(key);
      const answer = await this.dialog(question, session.options.signal);
      if (!answer) break;
      lines.push(
        await answerInHost(session, question, answer).then(
          () => `A person answered ${question.id}: ${inWords(answer)}`,
          (error) => `A person's answer to ${question.id} was not recorded: ${messageOf(error)}`,
        ),
      );
    }
    return lines;
  }

  /** A headless host cancels or declines by itself, so only an accepted form shows that a person was there. */
  private async dialog({ id, question, authority, choices, takesInstead }: Question, signal?: AbortSignal) {
    const message = `loopx Gate ${id}, for ${authority.join(' or ')}: ${printable(question)}\nWork goes on from your answer at once. Dismiss this to leave it open.`;
    const properties = {
      choice: { type: 'string' as const, title: 'Answer', enum: choices },
      note: { type: 'string' as const, title: 'Note for the agent' },
      ...(takesInstead && { instead: { type: 'string' as const, title: 'If you reject: what to do instead' } }),
    };
    const requestedSchema = { type: 'object' as const, properties, required: ['choice'] };
    const reply = await this.server
      .elicitInput({ message, requestedSchema }, { signal, timeout: DIALOG_TIMEOUT_MS })
      .catch(() => undefined);
    const content = reply?.action === 'accept' ? (reply.content as HostAnswer) : undefined;
    // A form sends the fields that were left empty too.
    return content && { choice: content.choice, note: content.note, instead: content.instead?.trim() || undefined };
  }
}
