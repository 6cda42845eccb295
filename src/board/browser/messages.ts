/** What the page tells a person about their acts. A message takes room of its own, and covers nothing. */

import { button, element, elements, make } from './dom.ts';
import { notingMoves } from './moves.ts';

export type Tone = 'good' | 'bad' | 'busy' | 'person';

const GOOD_NEWS_KEPT = 2;

/** The header grows downward, so the page moves along with its lower edge. */
function changeHeader(change: () => void) {
  const gap = () => element('main').getBoundingClientRect().top - element('header').getBoundingClientRect().bottom;
  notingMoves(() => {
    const before = gap();
    change();
    scrollBy(0, gap() - before);
  });
}

/** In the header, where it stays in view. */
export function tell(tone: Tone, content: (Node | string)[], onClose?: () => void) {
  const message = make('div', `message ${tone}`, make('div', 'text', ...content));
  const close = () => {
    onClose?.();
    changeHeader(() => message.remove());
  };
  message.append(button('Close', close));
  changeHeader(() => {
    element('#messages').prepend(message);
    for (const old of elements('#messages > .good').slice(GOOD_NEWS_KEPT)) old.remove();
  });
  return message;
}

export function forgetGoodNews() {
  for (const message of elements('#messages > .good')) message.remove();
}

/** Below a form's buttons. With no content, it takes back what was said. */
export function sayAt(form: HTMLFormElement, tone?: Tone, ...content: (Node | string)[]) {
  const said = element('.said', form);
  notingMoves(() => {
    said.className = `said ${tone ?? ''}`;
    said.replaceChildren(...content);
  });
}
