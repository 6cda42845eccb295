/**
 * All that runs in the browser. The page is complete without it: it adds the filter, shortens long lists, and on a
 * served board swaps in the new page when state changes, keeping what the reader had open, typed and focused.
 */
export const SCRIPT = `
const PAGE = 25;
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const expanded = new Set();

function filter(list) {
  const words = list.querySelector('input').value.toLowerCase().split(/\\s+/);
  const limit = expanded.has(list.id) ? Infinity : PAGE;
  let matches = 0;
  for (const row of all('details', list)) {
    const text = row.textContent.toLowerCase();
    const match = words.every((word) => text.includes(word));
    if (match) matches += 1;
    row.hidden = !match || (matches > limit && !row.open);
  }
  list.querySelector('output').value = matches + ' of ' + all('details', list).length;
  list.querySelector('button').hidden = matches <= limit;
}

function reveal(hash) {
  const row = document.getElementById(hash.slice(1));
  if (!row?.matches('details')) return;
  row.open = true;
  row.hidden = false;
  row.querySelector('summary').focus();
}

addEventListener('input', (event) => filter(event.target.closest('.todos')));
addEventListener('click', (event) => {
  const anchor = event.target.closest('a[href^="#"]');
  if (anchor) setTimeout(reveal, 0, anchor.getAttribute('href'));
  const list = event.target.closest('button')?.closest('.todos');
  if (!list) return;
  const next = list.querySelectorAll('details:not([hidden])').length;
  expanded.add(list.id);
  filter(list);
  all('details:not([hidden]) summary', list)[next]?.focus();
});
addEventListener('keydown', (event) => {
  if (event.key !== '/' || event.target.matches('input')) return;
  event.preventDefault();
  document.querySelector('input')?.focus();
});

function swap(page) {
  const focused = document.activeElement;
  const owner = focused.closest('[id]');
  const place = owner && all(focused.localName, owner).indexOf(focused);
  const kept = all('main [id]').map((old) => [old, old.scrollLeft, old.scrollTop]);
  document.title = page.title;
  document.querySelector('main').replaceWith(page.querySelector('main'));
  for (const [old, left, top] of kept) {
    const now = document.getElementById(old.id);
    if (now && old.open) now.open = true;
    if (now && old.matches('input')) now.replaceWith(old);
    if (now && (left || top)) now.scrollTo(left, top);
  }
  all('.todos').forEach(filter);
  const again = owner && document.getElementById(owner.id);
  (again && place >= 0 ? all(focused.localName, again)[place] : again)?.focus({ preventScroll: true });
}

async function follow(version) {
  const lost = document.getElementById('lost');
  try {
    if (!document.hidden) {
      const response = await fetch('/', { cache: 'no-store', headers: { 'if-none-match': version } });
      if (response.status === 200) swap(new DOMParser().parseFromString(await response.text(), 'text/html'));
      version = response.headers.get('etag') ?? version;
      lost.textContent = response.status < 400 ? '' : 'Out of date: ' + (await response.text());
    }
  } catch {
    lost.textContent = 'Out of date: loopx board has stopped.';
  }
  lost.hidden = !lost.textContent;
  setTimeout(follow, 2000, version);
}

all('.todos').forEach(filter);
reveal(location.hash);
if (document.getElementById('lost')) follow('');
`;
