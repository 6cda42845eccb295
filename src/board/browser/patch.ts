import { Idiomorph } from 'idiomorph';
import { element, elements, inLocalTime, parse } from './dom.ts';
import { hasDraft } from './drafts.ts';

/** Whether the reader has opened or closed each `details`, by its id. It holds when they come back to a page. */
const opened = new Map<string, boolean>();

// This event does not bubble.
addEventListener(
  'toggle',
  ({ target }) => target instanceof HTMLDetailsElement && target.id && opened.set(target.id, target.open),
  true,
);

/** Whether an attribute holds what the reader has opened or typed, which an update must leave alone. */
const holdsReadersInput = (attribute: string, node: Element) =>
  attribute === 'open' || (attribute === 'value' && (hasDraft(node) || node.matches('#find:focus')));

/**
 * `data-fixed` marks what only this script changes, and `data-absent` what a stopped board cannot give again. Parts
 * with no id are told apart by their first class.
 */
const staysAsItIs = (old: Node, next: Node) =>
  old instanceof Element &&
  next instanceof Element &&
  old.getAttribute('id') === next.getAttribute('id') &&
  (next.hasAttribute('data-absent') ||
    (old.hasAttribute('data-fixed') && old.className.split(' ')[0] === next.className.split(' ')[0]));

/** If the focus is on something that goes, it moves to the row that takes its place, so that Tab skips nothing. */
function keepFocus(): () => void {
  const focused = document.activeElement;
  const more = focused?.closest('.more');
  const list = more?.previousElementSibling ?? focused?.closest('ul[id]');
  const rows = [...(list?.children ?? [])];
  const index = more ? rows.length : rows.findIndex((row) => row.contains(focused));
  return () => {
    const hasGrown = more && list?.matches('ul') && list.children.length > rows.length;
    if (!focused || (focused.isConnected && !hasGrown)) return;
    const row = list?.isConnected && list.matches('ul') && (list.children[index] ?? list.lastElementChild);
    const next = row instanceof HTMLElement ? row : element('main');
    next.tabIndex = -1;
    next.focus({ preventScroll: true });
  };
}

/** Makes the board match this markup. The reader's selection, focus, typing and scrolling stay as they are. */
export function patch(markup: string) {
  const next = parse(markup);
  for (const time of elements<HTMLTimeElement>('time[data-local]', next))
    time.textContent = inLocalTime(new Date(time.dateTime));
  for (const each of elements<HTMLDetailsElement>('details[id]', next)) each.open = opened.get(each.id) ?? each.open;
  const selection = getSelection();
  const { anchorNode, anchorOffset = 0, focusNode, focusOffset = 0 } = selection ?? {};
  const isSelecting = !!selection && !selection.isCollapsed;
  const restoreFocus = keepFocus();
  // An element that the update moves would be scrolled back to its start.
  const boxes = elements('.log, .index, .graph').map((box) => ({ box, top: box.scrollTop, left: box.scrollLeft }));
  Idiomorph.morph(element('#board'), document.adoptNode(next.firstElementChild as Element), {
    callbacks: {
      // A row that has the focus keeps it only while it has a tabindex.
      beforeAttributeUpdated: (attribute, node) =>
        !holdsReadersInput(attribute, node) && !(attribute === 'tabindex' && node === document.activeElement),
      beforeNodeMorphed: (old, node) =>
        !staysAsItIs(old, node) && !(isSelecting && old instanceof Text && selection.containsNode(old, true)),
    },
  });
  // A row that moves takes its nodes along, but not the selection in them.
  const hasMoved = selection?.anchorNode !== anchorNode || selection?.focusNode !== focusNode;
  if (isSelecting && hasMoved && anchorNode?.isConnected && focusNode?.isConnected)
    selection.setBaseAndExtent(anchorNode, anchorOffset, focusNode, focusOffset);
  for (const { box, ...place } of boxes) box.scrollTo(place);
  restoreFocus();
}
