/** Looks for secrets in bytes of any kind and any number. */

import { unique } from '../../core/model.ts';
import { credentialsIn, LONGEST_CREDENTIAL, SHORTEST_SECRET, unmistakable } from '../../core/secrets.ts';

export interface Finding {
  /** The secret, or the text that looks like one. */
  text: string;
  /** What that text looks like. Unset for a known secret. */
  kind?: string;
}

/** The characters of base64 that a value gives, wherever it starts in the data, whatever stands around it. */
const inBase64 = (value: string) =>
  [0, 1, 2].map((before) => {
    const bytes = Buffer.concat([Buffer.alloc(before), Buffer.from(value)]);
    return bytes.toString('base64').slice(Math.ceil((before * 4) / 3), Math.floor((bytes.length * 4) / 3));
  });

/** A secret of several lines, such as a key, is also found by any one of its long lines. */
function spellingsOf(secret: string): string[] {
  const lines = secret.split(/\s*\n\s*/).filter((line) => /^[^\s]{40,}$/.test(line));
  const escaped = [JSON.stringify(secret).slice(1, -1), encodeURIComponent(Buffer.from(secret).toString())];
  return unique([secret, ...lines, ...escaped, ...inBase64(secret)])
    .filter((spelling) => spelling.length >= SHORTEST_SECRET)
    .map((spelling) => Buffer.from(spelling).toString('latin1'));
}

const PIECE = 2 ** 20;

/** Gives a function that finds these secrets, and whatever looks like a credential. It reads a piece at a time. */
export function secretSearch(secrets: string[]) {
  const known = unmistakable(secrets).map((text) => ({ text, spellings: spellingsOf(text) }));
  const overlap = 2 * Math.max(LONGEST_CREDENTIAL, ...known.map(({ text }) => 3 * text.length));
  return async (chunks: Iterable<Buffer> | AsyncIterable<Buffer>): Promise<Finding[]> => {
    const found = new Map<string, Finding>();
    let bytes = '';
    let isUtf16: boolean | undefined;
    for await (const chunk of chunks)
      for (let at = 0; at < chunk.length; at += PIECE) {
        bytes = bytes.slice(-overlap) + chunk.toString('latin1', at, at + PIECE);
        isUtf16 ??= /^(\xff\xfe|\xfe\xff)/.test(bytes);
        // Without its zero bytes, UTF-16 reads like ASCII.
        const narrow = bytes.replace(/\0+/g, '');
        const isBinary = !isUtf16 && narrow.length < bytes.length;
        for (const { text, spellings } of known)
          if (spellings.some((spelling) => narrow.includes(spelling))) found.set(text, { text });
        // Random bytes can look like a URL with a password, but hardly ever in printable characters alone.
        for (const each of credentialsIn(isUtf16 ? narrow : bytes))
          if (!found.has(each.text) && (!isBinary || /^[\s -~]+$/.test(each.text))) found.set(each.text, each);
      }
    return [...found.values()];
  };
}
