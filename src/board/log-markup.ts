/** What a command printed, as a terminal would have shown it. An agent host's events are put into words. */

import { stripVTControlCharacters } from 'node:util';
import Anser from 'anser';
import { credentialIn, redacted } from '../core/secrets.ts';
import { plural } from '../core/text.ts';
import { eventInWords } from '../engine/agent/event-words.ts';
import { type HtmlPart, html } from './views/html.ts';

/** Titles and links, whose text a terminal does not print. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: these are a terminal's codes
const OSC = /\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)/g;

/** The style sheet has the six colours that can be read on both backgrounds. */
const COLOUR = /^ansi-(?:bright-)?(red|green|yellow|blue|magenta|cyan)$/;

/** A progress bar returns to the start of its line, and writes over it. */
const lastWritten = (line: string) =>
  line.split('\r').findLast((part) => stripVTControlCharacters(part)) ?? line.replaceAll('\r', '');

function coloured(text: string): HtmlPart {
  const parts = Anser.ansiToJson(text.replace(OSC, ''), { use_classes: true, remove_empty: true });
  const words = parts.map(({ content }) => stripVTControlCharacters(content));
  // A colour code in the middle of a credential hides it from the first search.
  if (credentialIn(words.join(''))) return redacted(words.join(''));
  return parts.map(({ fg, decorations }, index) => {
    const style = [COLOUR.exec(fg ?? '')?.[1], ...decorations.filter((each) => each === 'bold' || each === 'dim')];
    const classes = style.flatMap((name) => (name ? `ansi-${name}` : [])).join(' ');
    return classes ? html`<span class="${classes}">${words[index]}</span>` : words[index];
  });
}

export function logMarkup(text: string) {
  const runs: { words?: string; lines: string[] }[] = [];
  for (const line of redacted(text).split(/(?<=\n)/)) {
    const [words, last] = [eventInWords(line), runs.at(-1)];
    const shown = line.includes('\r') ? lastWritten(line.replace(/\n$/, '')) + (line.endsWith('\n') ? '\n' : '') : line;
    if (last && !words && last.words === words) last.lines.push(shown);
    else runs.push({ words, lines: [shown] });
  }
  const drawn = runs.map(({ words, lines }) => {
    if (words === undefined) return coloured(lines.join(''));
    const summary = words
      ? coloured(redacted(words))
      : html`<span class="ansi-dim">${plural(lines.length, 'event')}</span>`;
    return html`<details><summary>${summary}</summary>${lines.join('')}</details>`;
  });
  return html`${drawn}`;
}
