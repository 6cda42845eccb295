import type { Section } from '../../core/hand-over/fit.ts';
import type { HandOver } from '../../core/hand-over/hand-over.ts';
import { html } from './html.ts';
import { card, command, tag } from './parts.ts';

const section = ({ title, lines, command: line }: Section) => html`<h4>${title}</h4>
  <ul>${lines.map((each) => html`<li class="text">${each}</li>`)}</ul>${line && html`<p>${command(line)}</p>`}`;

export function handOverCard({ verified, headline, sections, spent, next }: HandOver) {
  const title = html`Hand-over ${verified ? tag('verified', 'good') : tag('not verified', 'bad')}`;
  const content = html`<p><b>${headline}</b></p>${sections.map(section)}<p>Spent: ${spent}</p>
    ${next && html`<p><b>Next:</b> ${next.what}</p><p>${command(next.command)}</p>`}`;
  return card('hand-over', title, content);
}
