/** Sends a person's acts. The key is kept in this variable alone: a cookie, storage or the address would reach a file. */

import { element } from './dom.ts';
import { update } from './screen.ts';

let key: string | undefined;
let isSending = false;

function askForKey(refusal: string): Promise<string | undefined> {
  const [dialog, input] = [element<HTMLDialogElement>('#key'), element<HTMLInputElement>('#key input')];
  element('#key .refusal').textContent = refusal;
  element('#key [type=button]').onclick = () => dialog.close();
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onsubmit = () => {
      resolve(input.value.replace(/[^\w-]/g, ''));
      dialog.close();
    };
    dialog.onclose = () => {
      input.value = '';
      resolve(undefined);
    };
  });
}

function showOutcome(text: string, tone: 'good' | 'bad' | 'busy') {
  const outcome = element('#outcome');
  Object.assign(outcome, { hidden: false, className: tone });
  element('#outcome p').textContent = text;
  element('#outcome button').onclick = () => Object.assign(outcome, { hidden: true });
}

/** Asks for the key until it is right. Gives nothing if the person gives up. */
async function post(body: URLSearchParams, refusal = ''): Promise<Response | undefined> {
  key ??= await askForKey(refusal);
  if (key === undefined) return undefined;
  showOutcome('Writing…', 'busy');
  const response = await fetch('/act', { method: 'POST', headers: { authorization: `Bearer ${key}` }, body });
  if (response.status !== 401) return response;
  key = undefined;
  element('#outcome').hidden = true;
  return post(body, await response.text());
}

/** The fields are read at the click, so that an update while the key is typed cannot change what is agreed to. */
export async function send(form: HTMLFormElement, button: HTMLElement | null) {
  if (isSending) return;
  isSending = true;
  const fields = [...new FormData(form, button)].map(([name, value]) => [name, String(value)]);
  try {
    const response = await post(new URLSearchParams(fields));
    if (response) showOutcome(await response.text(), response.ok ? 'good' : 'bad');
    if (response?.ok) form.reset();
  } catch {
    showOutcome('The board did not answer, so this may or may not have been written. See loopx log.', 'bad');
  }
  isSending = false;
  await update();
}
