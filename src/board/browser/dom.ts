/** An element that the document always has. */
export const element = <Kind extends HTMLElement = HTMLElement>(selector: string) =>
  document.querySelector(selector) as Kind;
