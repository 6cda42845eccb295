/** Sends a person's acts. The key is kept in this variable alone: a cookie, storage or the address would reach a file. */

import { oneAtATime } from '../../system/one-at-a-time.ts';
import type { Effects } from '../view.ts';
import { NoBoard, request, start } from './connection.ts';
import { element, make } from './dom.ts';
import { drafts, dropDraft, idOf } from './drafts.ts';
import { sayAt, tell } from './messages.ts';
import { mayBeStray, notingMoves } from './moves.ts';
import { forgetReading, hasUnreadChange, pointOutChange, seenIn } from './reading.ts';
import { update } from './screen.ts';

let key: { text: string; start: string } | undefined;

const inOrder = oneAtATime();

/** What each form is sending, by the form's id. */
const sending = new Map<string, string>();

/** Gives what `answer` reads once the dialog is sent, or nothing if it is cancelled. */
function ask<Answer>(dialog: HTMLDialogElement, answer: () => Answer): Promise<Answer | undefined> {
  let given: Answer | undefined;
  element('[type=button]', dialog).onclick = () => dialog.close();
  // The second half of a double click on the button behind the dialog.
  dialog.onclick = (event) => void (event.detail > 1 && event.preventDefault());
  dialog.onsubmit = () => {
    given = answer();
    dialog.close();
  };
  dialog.showModal();
  return new Promise((resolve) => dialog.addEventListener('close', () => resolve(given), { once: true }));
}

async function askForKey(refusal: string) {
  const input = element<HTMLInputElement>('#key input');
  element('#key .refusal').textContent = refusal;
  const text = await ask(element('#key'), () => input.value.replace(/[^\w-]/g, ''));
  input.value = '';
  return text;
}

function agreesTo({ effects }: Effects) {
  element('#effects ul').replaceChildren(...effects.map((effect) => make('li', '', effect)));
  return ask(element('#effects'), () => true);
}

type Outcome = { isWritten: boolean; text: string };

const NOT_SENT: Outcome = { isWritten: false, text: 'Nothing was written, since you cancelled.' };

/** Asks for the key until it is right, and shows what an act would set in motion before that happens. */
async function post(body: URLSearchParams, refusal = ''): Promise<Outcome> {
  // Nothing that was typed goes to whoever has taken the port of a board that has stopped.
  await request('/hello');
  if (key?.start !== start) {
    const text = await askForKey(refusal);
    if (text === undefined) return NOT_SENT;
    await request('/hello');
    key = { text, start };
  }
  const init = { method: 'POST', headers: { authorization: `Bearer ${key.text}` }, body };
  const response = await request('/act', init).catch(() => Promise.reject(new Error('no answer')));
  const text = await response.text();
  if (response.status === 401) {
    key = undefined;
    return post(body, text);
  }
  if (response.status !== 428) return { isWritten: response.ok, text };
  const effects: Effects = JSON.parse(text);
  body.set('confirmed', effects.confirmed);
  return (await agreesTo(effects)) ? post(body) : NOT_SENT;
}

const failed = (error: unknown): Outcome => ({
  isWritten: false,
  text:
    error instanceof NoBoard
      ? `Nothing was written. ${error.message}`
      : 'The board did not answer, so this may or may not have been written. See loopx log.',
});

const formWithId = (id: string) => document.getElementById(id) as HTMLFormElement | null;

/** Closes a form that the reader had unfolded, as for a correction. The focus goes to the words that unfold it. */
function foldAway({ parentElement: fold }: HTMLFormElement) {
  if (!(fold instanceof HTMLDetailsElement)) return;
  if (fold.contains(document.activeElement)) element('summary', fold).focus({ preventScroll: true });
  notingMoves(() => fold.removeAttribute('open'));
}

/** The fields are read at the click, so that no later update can change what is agreed to. Acts go out in order. */
export async function send(form: HTMLFormElement, button: HTMLElement | null) {
  if (hasUnreadChange(form)) return pointOutChange(form, 'Nothing was written. ');
  const fields = new URLSearchParams([...new FormData(form, button)].map(([name, value]) => [name, String(value)]));
  fields.set('seen', seenIn(form));
  const [id, typed] = [idOf(form), drafts.get(idOf(form))?.text];
  if (sending.has(id))
    return void (
      sending.get(id) !== String(fields) &&
      tell('bad', ['That click was not sent, because your first one there is still being written.'])
    );
  sending.set(id, String(fields));
  const markDraft = (isSending: boolean) => Object.assign(drafts.get(id) ?? {}, { isSending });
  markDraft(true);
  sayAt(form, 'busy', 'Writing…');
  const { isWritten, text } = await inOrder(() => post(fields).catch(failed));
  const shown = formWithId(id);
  if (shown) sayAt(shown);
  markDraft(false);
  // Words that were added in the meantime have not been sent.
  if (isWritten && drafts.get(id)?.text === typed) {
    dropDraft(id);
    shown?.reset();
    if (shown) foldAway(shown);
  }
  await update({ afterAct: isWritten ? () => forgetReading(id) : undefined });
  sending.delete(id);
  const left = formWithId(id);
  const isInSight = left && !left.closest('dialog:not([open]), details:not([open])');
  if (isWritten || !isInSight) tell(isWritten ? 'good' : 'bad', [text]);
  else if (hasUnreadChange(left)) pointOutChange(left, 'Nothing was written. ');
  else sayAt(left, 'bad', text);
}

export function refuseStrayClick(event: MouseEvent) {
  const button = (event.target as Element).closest<HTMLButtonElement>('form.act button');
  if (!button?.form || !mayBeStray(button, event)) return;
  event.preventDefault();
  if (sending.has(idOf(button.form))) return;
  if (hasUnreadChange(button.form)) return pointOutChange(button.form, 'Nothing was written. ');
  sayAt(
    button.form,
    'person',
    'That click was not sent, because this button moved here as the page changed. Read the text above, and click again.',
  );
}
