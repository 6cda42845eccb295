import {
  credentialSpans,
  LONGEST_CREDENTIAL,
  REDACTED,
  SHORTEST_SECRET,
  secretValuesIn,
  type TextRange,
  unfinishedKeyAt,
} from '../../core/secrets.ts';
import type { Env } from '../../system/env.ts';
import type { Sink } from './lines.ts';

/** The most characters that a credential's pattern looks at before the credential, such as "://". */
const CONTEXT = 16;

/** The ways in which output may spell the values: line by line, inside a JSON string and inside a URL. */
function spellingsOf(values: string[]): string[] {
  const spellings = values.flatMap((value) => [
    ...value.split(/[\r\n]/).map((line) => line.trim()),
    JSON.stringify(value).slice(1, -1),
    encodeURIComponent(Buffer.from(value).toString()),
  ]);
  return [...new Set(spellings)]
    .filter((spelling) => spelling.length >= SHORTEST_SECRET)
    .map((spelling) => Buffer.from(spelling).toString('latin1'));
}

function spansOf(text: string, value: string): TextRange[] {
  const spans: TextRange[] = [];
  for (let at = text.indexOf(value); at >= 0; at = text.indexOf(value, at + value.length))
    spans.push([at, at + value.length]);
  return spans;
}

/**
 * Passes one stream on without known credentials and without the given values, however it is cut into chunks. An
 * unfinished line or private key is held back until it ends or grows longer than any secret. Bytes are read as Latin-1,
 * which keeps output in any encoding as it is.
 */
export function masker(secrets: string[], write: (bytes: Buffer) => void): Sink {
  const values = spellingsOf(secrets);
  const longest = Math.max(LONGEST_CREDENTIAL, ...values.map((value) => value.length)) + CONTEXT;
  let held = '';
  /** Writes what is held up to `cut`, and further where a secret starts before `reach`. */
  const release = (cut: number, reach = cut) => {
    if (cut === 0) return;
    const spans = credentialSpans(held).concat(values.flatMap((value) => spansOf(held, value)));
    let [masked, done] = ['', 0];
    for (const [start, end] of spans.sort(([a], [b]) => a - b)) {
      if (start >= Math.max(reach, done)) break;
      if (start >= done) masked += held.slice(done, start) + REDACTED;
      done = Math.max(done, end);
    }
    write(Buffer.from(masked + held.slice(done, cut), 'latin1'));
    held = held.slice(Math.max(done, cut));
  };
  return {
    write(chunk) {
      held += chunk.toString('latin1');
      const lineStart = Math.max(held.lastIndexOf('\n'), held.lastIndexOf('\r')) + 1;
      const finished = Math.min(lineStart, unfinishedKeyAt(held) ?? lineStart);
      if (held.length - finished <= 2 * longest) release(finished);
      else release(held.length - longest, held.length - longest + CONTEXT);
    },
    end: () => release(held.length),
  };
}

/** Masks whole texts, such as summaries, as a command's log is masked. */
export function maskerFor(env: Env, secrets: string[] = []): (text: string) => string {
  const parts: Buffer[] = [];
  const stream = masker([...secretValuesIn(env), ...secrets], (part) => parts.push(part));
  return (text) => {
    stream.write(Buffer.from(text));
    stream.end();
    return Buffer.concat(parts.splice(0)).toString();
  };
}
