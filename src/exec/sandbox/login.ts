/**
 * Lends a host its saved login. The host gets a copy, and renews the tokens in it as they expire. An old token may then
 * be void, so new ones are carried back to the user's file, and from there to the other jobs.
 */

import { closeSync, constants, ftruncateSync, openSync, renameSync, writeFileSync } from 'node:fs';
import { textOf } from '../../system/files.ts';
import { readRegularFile } from '../../system/user-file.ts';
import { realPathOf } from './view.ts';

const LOOK_MS = 500;
const TOKEN_FIELD = /token|expir|^(access|refresh|last_refresh)$/i;

const SECRET_VALUE = /(?<="(?:\w*(?:token|key)|access|refresh)"\s*:\s*")[^"\\]{20,}/gi;

const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** The saved login with the tokens of the renewed one. Nothing else is taken, since some fields name commands to run. */
export function withNewTokens(saved: unknown, renewed: unknown, field = ''): unknown {
  if (isObject(saved) && isObject(renewed))
    return Object.fromEntries(
      Object.entries(saved).map(([name, old]) => [name, withNewTokens(old, renewed[name], name)]),
    );
  const isValue = (typeof renewed === 'string' || typeof renewed === 'number') && !!renewed;
  return TOKEN_FIELD.test(field) && isValue && (saved === null || typeof saved === typeof renewed) ? renewed : saved;
}

function saveTokens(original: string, renewed: string): string {
  const saved = JSON.parse(readRegularFile(original));
  const text = JSON.stringify(withNewTokens(saved, JSON.parse(renewed)), null, 2);
  const draft = `${original}.${process.pid}.tmp`;
  writeFileSync(draft, text, { mode: 0o600 });
  renameSync(draft, original);
  return text;
}

function overwrite(copy: string, text: string) {
  const file = openSync(copy, constants.O_WRONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
  try {
    writeFileSync(file, text);
    ftruncateSync(file, Buffer.byteLength(text));
  } finally {
    closeSync(file);
  }
}

/**
 * Keeps two files in step that both hold `text` now, until the returned function is called. Both paths are real.
 * `secrets` is given every token that they hold meanwhile.
 */
export function keepInStep(original: string, copy: string, text: string, secrets: Set<string>): () => void {
  const known = { outside: text, inside: text };
  const learn = (now: typeof known) => {
    Object.assign(known, now);
    for (const token of now.outside.match(SECRET_VALUE) ?? []) secrets.add(token);
  };
  learn(known);
  const look = () => {
    // The command may have put a link in place of the copy, or of its folder.
    if (realPathOf(copy) !== copy) return;
    try {
      const [inside, outside] = [readRegularFile(copy), textOf(original)];
      if (inside !== known.inside) learn({ outside: saveTokens(original, inside), inside });
      else if (outside && outside !== known.outside) {
        overwrite(copy, outside);
        learn({ outside, inside: outside });
      }
    } catch {
      // One of them is half written, and the next look will find it whole.
    }
  };
  const timer = setInterval(look, LOOK_MS).unref();
  return () => {
    clearInterval(timer);
    look();
  };
}
