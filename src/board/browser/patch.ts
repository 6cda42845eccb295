import { Idiomorph } from 'idiomorph';
import { element } from './dom.ts';

/** Whether an attribute holds what the reader has opened or typed, which an update must leave alone. */
const holdsReadersInput = (attribute: string, node: Element) =>
  attribute === 'open' ||
  (attribute === 'value' && node.matches('textarea, input:not([type=hidden], #find), #find:focus'));

const isAtEnd = (log: Element) => log.scrollHeight - log.scrollTop - log.clientHeight < 20;

/** Makes the board match this markup. The reader's selection, focus, typing and scrolling stay as they are. */
export function patch(markup: string) {
  const selection = getSelection();
  const { anchorNode, anchorOffset = 0, focusNode, focusOffset = 0 } = selection ?? {};
  const isSelecting = !!selection && !selection.isCollapsed;
  const following = [...document.querySelectorAll('.log')].filter(isAtEnd);
  Idiomorph.morph(element('#board'), markup, {
    callbacks: {
      beforeAttributeUpdated: (attribute, node) => !holdsReadersInput(attribute, node),
      beforeNodeMorphed: (node) =>
        node.id !== 'lost' && !(isSelecting && node instanceof Text && selection.containsNode(node, true)),
    },
  });
  // A row that moves takes its nodes along, but not the selection in them.
  const hasMoved = selection?.anchorNode !== anchorNode || selection?.focusNode !== focusNode;
  if (isSelecting && hasMoved && anchorNode?.isConnected && focusNode?.isConnected)
    selection.setBaseAndExtent(anchorNode, anchorOffset, focusNode, focusOffset);
  for (const log of following) log.scrollTop = log.scrollHeight;
}
