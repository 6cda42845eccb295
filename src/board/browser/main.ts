/** The page's script. scripts/board-assets.js bundles it. */

import { parseRoute, routeHash } from '../route.ts';
import { refuseStrayClick, send } from './act.ts';
import { dropPicked, loadOnRequest, moveAmongLines, pickLine } from './diff.ts';
import { element } from './dom.ts';
import { showEarlierLines } from './log.ts';
import { markChanges } from './reading.ts';
import { update } from './screen.ts';

addEventListener('hashchange', () => update({ hasMoved: true }));
document.addEventListener('visibilitychange', () => update());

addEventListener('click', (event) => {
  const button = (event.target as Element).closest('button');
  if (button?.matches('.numbers')) pickLine(button);
  else if (button?.matches('[data-lines]')) void loadOnRequest(button);
  else if (button?.matches('.earlier')) showEarlierLines();
  else refuseStrayClick(event);
});

addEventListener('submit', (event) => {
  event.preventDefault();
  const form = event.target as HTMLFormElement;
  if (form.matches('.act')) void send(form, event.submitter);
});

addEventListener('reset', ({ target }) => (target as Element).closest('#line') && dropPicked());

addEventListener('input', ({ target }) => {
  if (!(target instanceof HTMLInputElement) || target.id !== 'find') return markChanges();
  history.replaceState(null, '', routeHash({ ...parseRoute(location.hash), find: target.value }));
  void update();
});

// This event does not bubble.
addEventListener('toggle', ({ target }) => (target as Element).querySelector('form.act') && markChanges(), true);

addEventListener('keydown', (event) => {
  moveAmongLines(event);
  const search = document.getElementById('find');
  if (event.key !== '/' || !search || (event.target as Element).matches('input, textarea')) return;
  event.preventDefault();
  search.focus();
});

// The names of files stay in view below the header, whose height changes with its messages.
new ResizeObserver(() => {
  document.documentElement.style.setProperty('--header', `${element('header').offsetHeight}px`);
}).observe(element('header'));

markChanges();
void update();
