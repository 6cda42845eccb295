/** Keeps a click from reaching a button that has only just come to where the pointer is. */

import { elements } from './dom.ts';

/** Nobody can see that a button has moved, and hold back their click, in less time than this. */
const REACTION_MS = 600;
const LEAST_MOVE_PX = 8;

/** A form that needs typed words sends nothing by accident. */
const BUTTONS = 'form.act:not(:has([required])) > .buttons > button, form.act:not(:has([required])) > button';

let pointer: { x: number; y: number } | undefined;
/** The button that came under the pointer while that was at rest. */
let slidUnder: HTMLElement | undefined;
const movedAt = new WeakMap<HTMLElement, number>();

const isUnderPointer = (box?: DOMRect) =>
  !!box &&
  !!pointer &&
  box.left <= pointer.x &&
  pointer.x <= box.right &&
  box.top <= pointer.y &&
  pointer.y <= box.bottom;

addEventListener('pointermove', ({ pointerType, x, y }) => {
  pointer = pointerType === 'touch' ? undefined : { x, y };
  if (slidUnder && !isUnderPointer(slidUnder.getBoundingClientRect())) slidUnder = undefined;
});

const places = () => new Map(elements(BUTTONS).map((each) => [each, each.getBoundingClientRect()]));

/** Makes a change to the page, and notes which buttons it moved. A page that the reader asked for surprises nobody. */
export function notingMoves(change: () => void, { wasAskedFor = false } = {}) {
  const before = places();
  change();
  for (const [button, box] of places()) {
    const old = before.get(button);
    if (old && Math.hypot(box.x - old.x, box.y - old.y) < LEAST_MOVE_PX) continue;
    if (!wasAskedFor) movedAt.set(button, performance.now());
    if (isUnderPointer(box) && !isUnderPointer(old)) slidUnder = button;
  }
}

/** Whether a click may have been meant for something else. A press of a key never is, since the focus stays put. */
export function mayBeStray(button: HTMLElement, { detail: clicks }: MouseEvent): boolean {
  if (clicks === 0 || !button.matches(BUTTONS)) return false;
  const hasSlid = slidUnder === button;
  slidUnder = undefined;
  return clicks > 1 || hasSlid || performance.now() - (movedAt.get(button) ?? -REACTION_MS) < REACTION_MS;
}
