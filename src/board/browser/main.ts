/** The page's script. scripts/board-assets.js bundles it. */

import { parseRoute, routeHash } from '../route.ts';
import { send } from './act.ts';
import { update } from './screen.ts';

addEventListener('hashchange', update);
document.addEventListener('visibilitychange', update);

addEventListener('submit', (event) => {
  event.preventDefault();
  const form = event.target as HTMLFormElement;
  if (form.matches('.act')) void send(form, event.submitter);
});

addEventListener('input', ({ target }) => {
  if (!(target instanceof HTMLInputElement) || target.id !== 'find') return;
  history.replaceState(null, '', routeHash({ ...parseRoute(location.hash), find: target.value }));
  void update();
});

addEventListener('keydown', (event) => {
  const search = document.getElementById('find');
  if (event.key !== '/' || !search || (event.target as Element).matches('input, textarea')) return;
  event.preventDefault();
  search.focus();
});

// A log opens at its end. This event does not bubble.
addEventListener('toggle', ({ target }) => (target as Element).querySelector('.log')?.scrollTo(0, 1e9), true);

void update();
