/**
 * A form sends the version that its reader has seen, and the board refuses any but the newest. So when a record changes
 * on the page, its form keeps the old version until the reader says that they have read the new one.
 */

import { button, element, elements, make } from './dom.ts';
import { drafts, idOf, wordingOf } from './drafts.ts';
import { sayAt } from './messages.ts';

/** By the id of the form. */
const read = new Map<string, { seen: string; wording?: string }>();

const shownVersion = (form: HTMLFormElement) => element<HTMLInputElement>('[name=seen]', form).value;

const wordsAt = (form: HTMLFormElement) =>
  elements('p, li:not(:has(p)), pre > span', wordingOf(form) ?? make('p', ''))
    .map(({ textContent }) => textContent)
    .join('\n');

export const seenIn = (form: HTMLFormElement) => read.get(idOf(form))?.seen ?? shownVersion(form);

export const hasUnreadChange = (form: HTMLFormElement) => seenIn(form) !== shownVersion(form);

/** A person's own act changes its record too. */
export const forgetReading = (id: string) => read.delete(id);

function takeAsRead(form: HTMLFormElement) {
  read.set(idOf(form), { seen: shownVersion(form), wording: wordsAt(form) });
  if (form.querySelector('.changed')) sayAt(form);
}

export function pointOutChange(form: HTMLFormElement, lead = '') {
  const before = read.get(idOf(form))?.wording;
  const hasOtherWords = before && before !== wordsAt(form);
  const accept = () => {
    takeAsRead(form);
    form.querySelector<HTMLElement>('textarea, input:not([type=hidden]), button')?.focus();
  };
  const what = wordingOf(form) ? 'This has changed' : 'What this does has changed';
  sayAt(
    form,
    'person',
    make('p', 'changed', `${lead}${what} while the page was open. Read it again.`),
    hasOtherWords
      ? make('details', '', make('summary', '', 'What it said before'), make('p', 'text quote', before))
      : '',
    button('I have read it', accept),
  );
}

/** Runs after each update, and whenever a form comes into view or is typed in. */
export function markChanges() {
  const forms = elements<HTMLFormElement>('form.act');
  const isBeingRead = (form: HTMLFormElement) => !!wordingOf(form) && !form.closest('details:not([open])');
  const followed = new Set([...drafts.keys(), ...forms.filter(isBeingRead).map(idOf)]);
  for (const id of read.keys()) if (!followed.has(id)) read.delete(id);
  for (const form of forms) {
    const isMarked = !!form.querySelector('.changed');
    if (!hasUnreadChange(form)) {
      if (isMarked || !read.has(idOf(form))) takeAsRead(form);
    } else if (!isMarked) pointOutChange(form);
  }
}
