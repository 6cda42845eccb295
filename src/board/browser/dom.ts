/** An element that the document always has. */
export const element = <Kind extends HTMLElement = HTMLElement>(selector: string, within: ParentNode = document) =>
  within.querySelector(selector) as Kind;

export const elements = <Kind extends HTMLElement = HTMLElement>(selector: string, within: ParentNode = document) => [
  ...within.querySelectorAll<Kind>(selector),
];

export function make<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  className: string,
  ...children: (Node | string)[]
) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

export const button = (words: string, onclick: () => void) =>
  Object.assign(make('button', '', words), { type: 'button', onclick });

/** Only for markup from the board's own views. */
export const parse = (markup: string) => Object.assign(make('template', ''), { innerHTML: markup }).content;

/** Names the page that is shown, whatever its filters. */
export const shownPage = () => element('#board').dataset.page ?? '';

const TIME = new Intl.DateTimeFormat(undefined, {
  month: 'short',
  day: 'numeric',
  hour: 'numeric',
  minute: '2-digit',
  timeZoneName: 'short',
});

export const inLocalTime = (time: Date) => TIME.format(time);
