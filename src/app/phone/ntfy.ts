/** The two requests that loopx makes of an ntfy server. Their errors never name the topic. */

import type { PhoneAddress } from './address.ts';

export interface PhoneMessage {
  title: string;
  text: string;
  /** Pressing one publishes its code to the answers' topic. ntfy shows at most three. */
  buttons?: { label: string; code: string }[];
}

const TIMEOUT_MS = 8000;

const answersTopic = ({ topic }: PhoneAddress) => `${topic}-answers`;

function loginHeaders({ server: { username, password } }: PhoneAddress): Record<string, string> {
  const login = `${decodeURIComponent(username)}:${decodeURIComponent(password)}`;
  return login === ':' ? {} : { Authorization: `Basic ${Buffer.from(login).toString('base64')}` };
}

/** Gives the lines of JSON that the server answers with. */
async function request(address: PhoneAddress, path: string, init: RequestInit, signal: AbortSignal) {
  let status: number | undefined;
  try {
    const response = await fetch(`${address.server.origin}/${path}`, {
      ...init,
      headers: loginHeaders(address),
      redirect: 'manual',
      signal: AbortSignal.any([signal, AbortSignal.timeout(TIMEOUT_MS)]),
    });
    status = response.status;
    const lines = (await response.text()).split('\n').filter(Boolean);
    const events: { id?: string; event?: string; message?: string }[] = lines.map((line) => JSON.parse(line));
    if (response.ok) return events.filter(({ event }) => event === 'message');
  } catch (error) {
    const { code = (error as Error).name } = ((error as Error).cause ?? {}) as { code?: string };
    if (status === undefined) throw new Error(`the ntfy server could not be reached (${code})`);
  }
  throw new Error(status === 200 ? 'the server does not answer as ntfy does' : `the ntfy server answered ${status}`);
}

/** Throws unless the server reads the message back. */
export async function publish(address: PhoneAddress, { title, text, buttons = [] }: PhoneMessage, signal: AbortSignal) {
  const url = `${address.server.origin}/${answersTopic(address)}`;
  const headers = loginHeaders(address);
  const actions = buttons.map(({ label, code }) => ({ action: 'http', label, url, headers, body: code, clear: true }));
  const body = JSON.stringify({ topic: address.topic, title, message: text, actions });
  const [stored] = await request(address, '', { method: 'POST', body }, signal);
  if (!stored) throw new Error('the server does not answer as ntfy does');
}

/** What buttons have published, oldest first: after the message with that id, or all that the server still keeps. */
export async function readPresses(address: PhoneAddress, after: string | undefined, signal: AbortSignal) {
  const path = `${answersTopic(address)}/json?poll=1&since=${encodeURIComponent(after ?? 'all')}`;
  return (await request(address, path, {}, signal)).map(({ id, message }) => ({ id, code: String(message).trim() }));
}
