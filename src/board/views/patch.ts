import { html } from './html.ts';

const LINE_TONES: Record<string, string> = { '@': 'hunk', '+': 'added', '-': 'removed' };

/**
 * A diff that the state holds as text. It may be cut short, so it is not parsed. A file's header runs to its first
 * hunk, and after that "--- x" is a removed line.
 */
export function drawPatch(text: string) {
  let isHeader = /^(?:diff|---) /.test(text);
  const lines = text.split('\n').map((line) => {
    isHeader = line.startsWith('diff ') || (isHeader && !line.startsWith('@@'));
    if (isHeader && /^(index|---|\+\+\+) /.test(line) && text.startsWith('diff ')) return undefined;
    return html`<span class="${isHeader ? 'header' : LINE_TONES[line.charAt(0)]}">${line || ' '}</span>`;
  });
  return html`<pre class="patch">${lines}</pre>`;
}
