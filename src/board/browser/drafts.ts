/** Keeps what a person has typed until it is sent, through every update and on every other page. */

import { elements, make, shownPage } from './dom.ts';
import { tell } from './messages.ts';

type Field = HTMLInputElement | HTMLTextAreaElement;

/** Each form has one. */
const FIELD = 'textarea, input:not([type=hidden])';

interface Draft {
  text: string;
  page: string;
  /** The start of the question that it answers. */
  about?: string;
  /** It is on its way, so its form is expected to go. */
  isSending?: boolean;
  /** The message that holds it since its form has gone. */
  rescue?: HTMLElement;
}

/** By the id of the form. */
export const drafts = new Map<string, Draft>();

export const wordingOf = (form: HTMLElement) =>
  form.closest('li, details.take-out')?.querySelector<HTMLElement>('.wording');

export const hasDraft = (node: Element) =>
  node.matches(FIELD) && drafts.has((node as Field).form?.getAttribute('id') ?? '');

/** A field that is called "id" hides the property of that name. */
export const idOf = (form: HTMLFormElement) => form.getAttribute('id') ?? '';

export function dropDraft(id: string) {
  drafts.get(id)?.rescue?.remove();
  drafts.delete(id);
}

addEventListener('input', ({ target }) => {
  const { form, value, defaultValue } = target as Field;
  if (!form?.matches('.act')) return;
  const about = wordingOf(form)?.querySelector('.question')?.textContent?.slice(0, 120);
  if (value === defaultValue) dropDraft(idOf(form));
  else drafts.set(idOf(form), { ...drafts.get(idOf(form)), text: value, page: shownPage(), about });
});

addEventListener('reset', ({ target }) => dropDraft(idOf(target as HTMLFormElement)));

addEventListener('beforeunload', (event) => drafts.size > 0 && event.preventDefault());

/** Puts each draft back into its form. One whose form has left its page is shown, so that it can be copied. */
export function restoreDrafts() {
  for (const [id, draft] of drafts) {
    const form = document.getElementById(id);
    const [field] = form ? elements<Field>(FIELD, form) : [];
    if (field) {
      if (field.value !== draft.text) field.value = draft.text;
      draft.rescue?.remove();
      draft.rescue = undefined;
    } else if (draft.page === shownPage() && !draft.rescue && !draft.isSending && draft.text.trim()) {
      const gone = draft.about
        ? `"${draft.about}" has left this page, and may have been settled elsewhere.`
        : 'The form that you were typing in is gone.';
      const content = [`${gone} This was not sent:`, make('p', 'quote', draft.text)];
      draft.rescue = tell('person', content, () => drafts.delete(id));
    }
  }
}
