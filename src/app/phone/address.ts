/** Where a clone's questions go. Whoever has the topic can answer them, so it is kept apart from all that an agent sees. */

import { randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { invalid } from '../../core/errors.ts';
import { digest } from '../../system/digest.ts';
import { settingsFolder } from '../../system/paths.ts';
import type { Session } from '../session/session.ts';

export interface PhoneAddress {
  /** The server, which may hold a user and a password. */
  server: URL;
  topic: string;
  /** The file that remembers it. There is none for a topic that `LOOPX_NTFY_URL` gives. */
  file?: string;
}

/** A shorter topic could be guessed, and the server has no room for the answers' topic beside a longer one. */
const TOPIC = /^[\w-]{20,56}$/;

/** Text of this shape counts as a credential everywhere, so it is masked in logs and never committed. */
const newTopic = () => `loopx-phone-${randomBytes(16).toString('hex')}`;

function addressFile({ repo, options: { env } }: Session): string {
  return join(settingsFolder(env), 'phones', digest(repo.commonDir).slice(0, 16));
}

/** The text is never quoted in an error, since it may hold the topic or a password. */
function parseAddress(text: string, source: string): { server: URL; topic?: string } {
  const typed = text.trim();
  const whole = typed.includes('://') ? typed : `https://${typed}`;
  const url = URL.canParse(whole) ? new URL(whole) : undefined;
  const next = 'loopx run --ntfy https://ntfy.sh';
  if (!url || !['http:', 'https:'].includes(url.protocol) || url.search || url.hash)
    throw invalid('invalid_url', `${source} is not the address of an ntfy server.`, next);
  const topic = url.pathname.replace(/^\/|\/$/g, '') || undefined;
  if (topic && source === '--ntfy')
    throw invalid('invalid_url', '--ntfy takes only the server. loopx makes up a topic that nobody can guess.', next);
  if (topic && !TOPIC.test(topic)) {
    const message = `The topic in ${source} must be 20 to 56 letters, digits, "-" or "_", since whoever guesses it can answer.`;
    throw invalid('invalid_url', message, next);
  }
  return { server: new URL('/', url), topic };
}

/**
 * The address that `--ntfy` or `LOOPX_NTFY_URL` gives, or else the one that was last used for this clone on this
 * machine. A server keeps its topic from run to run. `--ntfy off` forgets both.
 */
export function phoneAddress(session: Session, flag: string | undefined): PhoneAddress | undefined {
  const [file, variable] = [addressFile(session), session.options.env.LOOPX_NTFY_URL];
  if (flag?.trim().toLowerCase() === 'off') return void rmSync(file, { force: true });
  const given =
    flag !== undefined ? parseAddress(flag, '--ntfy') : variable ? parseAddress(variable, 'LOOPX_NTFY_URL') : undefined;
  if (given?.topic) return { server: given.server, topic: given.topic };
  const text = existsSync(file) ? readFileSync(file, 'utf8') : '';
  const known = text && (!given || text.startsWith(given.server.href)) ? parseAddress(text, file) : undefined;
  if (known?.topic) return { server: known.server, topic: known.topic, file };
  if (!given) return undefined;
  const topic = newTopic();
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  writeFileSync(file, `${given.server.href}${topic}\n`, { mode: 0o600 });
  return { server: given.server, topic, file };
}
