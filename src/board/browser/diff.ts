/** Fetches the lines of the files that came without them, and lets a person pick a line to steer about. */

import { printable } from '../../core/text.ts';
import { oneAtATime } from '../../system/one-at-a-time.ts';
import { parseRoute, type Route, routeQuery } from '../route.ts';
import { textOf } from './connection.ts';
import { element, elements, make, parse, shownPage } from './dom.ts';
import { drafts, idOf } from './drafts.ts';
import { tell } from './messages.ts';
import { notingMoves } from './moves.ts';

/** So much can be drawn without a pause that a reader would notice. */
const AT_ONCE = { lines: 300, files: 30 };

/** The files out of sight are fetched too, so that the browser can search them. They wait for all else. */
const PAUSE_MS = { first: 1500, between: 100 };

const inOrder = oneAtATime();
let isLoadingOthers = false;

/** Gives the number of files that came. */
async function loadLines(ids: string[], whole?: string): Promise<number> {
  const query = routeQuery({ ...parseRoute(location.hash), ...parseRoute(shownPage()), ids: ids.join(), whole });
  const loaded = [...parse(await textOf(`/lines?${query}`)).children] as HTMLElement[];
  // The browser lays a file out only when it comes into view. Until then it keeps the room that it had.
  for (const lines of loaded)
    lines.style.containIntrinsicHeight = `auto ${document.getElementById(lines.id)?.offsetHeight ?? 0}px`;
  notingMoves(() => {
    for (const lines of loaded) document.getElementById(lines.id)?.replaceWith(lines);
  });
  return loaded.length;
}

function isNearView(lines: HTMLElement) {
  const { top, bottom } = lines.getBoundingClientRect();
  return bottom > 0 && top < 2 * innerHeight && !!lines.closest('details[open]');
}

/** Loads the first few of the waiting files that pass a test. Gives whether any came. */
async function loadSome(isWanted: (lines: HTMLElement) => boolean): Promise<boolean> {
  let lines = 0;
  const waiting = elements('.lines[data-next]').filter(isWanted).slice(0, AT_ONCE.files);
  const batch = waiting.filter(({ dataset }) => {
    const hasRoom = lines < AT_ONCE.lines;
    lines += Number(dataset.next);
    return hasRoom;
  });
  try {
    return batch.length > 0 && (await loadLines(batch.map(({ id }) => id))) > 0;
  } catch (error) {
    // They are asked for again at the next update.
    for (const each of batch) element('.aside', each).textContent = (error as Error).message;
    return false;
  }
}

function loadOthers(afterMs: number) {
  if (isLoadingOthers) return;
  isLoadingOthers = true;
  setTimeout(async () => {
    const hasLoaded = await inOrder(() => loadSome(() => true));
    isLoadingOthers = false;
    if (hasLoaded) loadOthers(PAUSE_MS.between);
  }, afterMs);
}

/** Ends once the files in view have their lines. */
export async function loadRest() {
  while (await inOrder(() => loadSome(isNearView)));
  loadOthers(PAUSE_MS.first);
}

addEventListener('scroll', () => void loadRest(), { passive: true });

export async function loadOnRequest(button: HTMLElement) {
  const { lines = '', whole } = button.dataset;
  await loadLines([lines], whole === undefined ? undefined : 'yes').catch((error: Error) =>
    tell('bad', [error.message]),
  );
  if (whole !== undefined) document.getElementById(lines)?.classList.add('is-whole');
}

/** The file or the line that a route names. Where two commits have the file, the later has the marks. */
export async function placeIn({ file, line }: Route): Promise<Element | undefined> {
  const path = file && printable(file);
  const section = elements<HTMLDetailsElement>('details.file').findLast(({ dataset }) => dataset.path === path);
  if (!section) return undefined;
  section.open = true;
  const waiting = section.querySelector(`.lines:not([data-fixed])${line ? '' : '[data-next]'}`);
  if (waiting) await loadLines([waiting.id]).catch(() => undefined);
  return section.querySelector(`[data-new="${Number(line)}"]`) ?? section;
}

let picked: { page: string; fields: Record<string, string>; place: string; code: string; row: HTMLElement } | undefined;

/** Shows the form for the picked line, also when the reader comes back to a draft. */
export function showPicked() {
  const dialog = document.querySelector<HTMLDialogElement>('#line');
  if (!dialog) return;
  const form = element<HTMLFormElement>('form', dialog);
  if (picked?.page !== shownPage() || (!picked.row.isConnected && !drafts.has(idOf(form)))) return dialog.close();
  const box = element('.picked', dialog);
  if (dialog.open && box.dataset.place === JSON.stringify(picked.fields)) return;
  box.dataset.place = JSON.stringify(picked.fields);
  element('span', box).textContent = picked.place;
  element('pre', box).textContent = picked.code;
  for (const old of elements('input', box)) old.remove();
  for (const [name, value] of Object.entries(picked.fields))
    box.append(Object.assign(make('input', ''), { type: 'hidden', name, value }));
  dialog.open = true;
}

export function pickLine(numbers: HTMLElement) {
  const row = numbers.parentElement as HTMLElement;
  const [{ from = '', to = '' }, { path = '', oldPath = '' }] = ['.diff', '.file'].map(
    (selector) => row.closest<HTMLElement>(selector)?.dataset ?? {},
  ) as [DOMStringMap, DOMStringMap];
  const { new: now, old = '' } = row.dataset;
  const fields = now ? { file: path, line: now, commit: to } : { file: oldPath, line: old, commit: from };
  const place = `${fields.file}, ${now ? '' : 'removed '}line ${fields.line}`;
  picked?.row.classList.remove('is-picked');
  picked = { page: shownPage(), fields, place, code: element('code', row).textContent?.trim() ?? '', row };
  row.classList.add('is-picked');
  showPicked();
  element('#line textarea').focus({ preventScroll: true });
  const hidden = row.getBoundingClientRect().bottom - element('#line').getBoundingClientRect().top;
  if (hidden > -20) scrollBy(0, hidden + 40);
}

/** The form was sent, or discarded. */
export function dropPicked() {
  picked?.row.classList.remove('is-picked');
  picked?.row.querySelector('button')?.focus({ preventScroll: true });
  picked = undefined;
  showPicked();
}

/** Only the first line of a file is a stop for Tab. */
export function moveAmongLines(event: KeyboardEvent) {
  const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
  const target = event.target as HTMLElement;
  if (!step || !target.matches('button.numbers')) return;
  event.preventDefault();
  const all = elements('button.numbers', target.closest('.lines') ?? document);
  all[all.indexOf(target) + step]?.focus();
}
