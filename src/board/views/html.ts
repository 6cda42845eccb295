import { printable } from '../../core/text.ts';

/** Markup that is already safe. Only `html` makes it from parts, so a user's text can never become markup. */
export class Markup {
  readonly text: string;
  constructor(text: string) {
    this.text = text;
  }
}

export type HtmlPart = Markup | string | number | false | undefined | HtmlPart[];

function render(part: HtmlPart): string {
  if (part instanceof Markup) return part.text;
  if (Array.isArray(part)) return part.map(render).join('');
  return part === false || part === undefined
    ? ''
    : printable(String(part)).replace(/[&<>"']/g, (c) => `&#${c.charCodeAt(0)};`);
}

/** A template that escapes everything put into it. `false` and `undefined` leave nothing. */
export const html = (strings: TemplateStringsArray, ...parts: HtmlPart[]) =>
  new Markup(strings.map((text, index) => text.replace(/\n\s*/g, '\n') + render(parts[index])).join(''));

/** A link, if the address is a web address: state may hold any text there, `javascript:` included. */
export const link = (text: string, url?: string) =>
  url && /^https?:\/\//i.test(url) ? html`<a href="${url}" rel="noreferrer">${text}</a>` : html`${text}`;
