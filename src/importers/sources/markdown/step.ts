import { redacted } from '../../../core/secrets.ts';
import { oneLine } from '../../../core/text.ts';
import type { Item } from '../../tracker.ts';
import type { Checkbox, HeadedSection } from './checkboxes.ts';

/** One thing that a plan asks for. Most steps become a Todo each, and some share one. */
export interface Step extends Item {
  /** Its line as the author wrote it, with its number or id. */
  text: string;
  section: HeadedSection;
  /** The part of the plan that it is in: a spec-kit phase, or else the outermost task above it. */
  stage: Stage;
  /** The tasks that it is a part of, from the outermost down. */
  partOf: string[];
  /** `parallel` steps that follow each other run side by side. Steps with the order `any` wait for nothing. */
  order: 'serial' | 'parallel' | 'any';
  /** A parent has no turn of its own, and shares that of its first or its last part. */
  joins?: 'next' | 'previous';
  /** The steps that it waits for, whatever the order. */
  waitsFor?: Step[];
  isOptional: boolean;
}

export interface Stage {
  title: string;
}

/** Marks such as `[-]`, `[~]` and `[?]` mean different things to different people, so a person is asked about them. */
export function statusOf({ mark, text }: Checkbox): Pick<Item, 'status' | 'sourceStatus'> {
  if (/^(?:x|✓|✔|✅|done)\ufe0f?$/.test(mark)) return { status: 'done', sourceStatus: 'checked' };
  if (/^~~[^~]+~~$/.test(text)) return { status: 'dropped', sourceStatus: 'struck through' };
  if (mark === '') return { status: 'open', sourceStatus: 'unchecked' };
  return { status: /^(?:skipped|cancell?ed)$/.test(mark) ? 'dropped' : 'held', sourceStatus: `marked [${mark}]` };
}

/** The status of several checkboxes or steps that are one Todo. */
export function jointStatus(all: Pick<Item, 'status' | 'sourceStatus'>[]): Pick<Item, 'status' | 'sourceStatus'> {
  const [first] = ['held', 'open', 'done', 'dropped'].flatMap(
    (each) => all.find(({ status }) => status === each) ?? [],
  );
  return { status: first?.status ?? 'open', sourceStatus: first?.sourceStatus ?? 'unchecked' };
}

/** Credentials go first, because one that is cut short is no longer recognized. */
export const shortened = (text: string, length: number) => oneLine(redacted(text), length);

/** The first words of a text, to make an id from. */
export const firstWords = (text: string) => shortened(text.replace(/\]\([^()]*\)/g, ']'), 41).replace(/ \S*…$/, '');

/** A number at the start of a task, such as `3.`, `2.1` or `Task 4:`. */
const NUMBER = /^[*_]*(?:(?:task|step) +(\d+(?:\.\d+)*)\b[.:)]?|(\d+(?:\.\d+)+)[.:)]?|(\d+)\\?[.)])[*_]*(?:\s+|$)/i;

export const numberOf = (text: string) => NUMBER.exec(text)?.slice(1).find(Boolean);

export const withoutNumber = (text: string) => text.replace(NUMBER, '').replace(/^[*_\s]+/, '');

/** The mark at the end, or before the path with which a spec-kit task ends. */
const LOWER_CASE_MARK = /[([]optional[)\]](?:[*_.]*$| in `?[\w.-]+[/.]\w)/;

/** Things that may be optional themselves, in a task that is not. */
const MAY_BE_OPTIONAL =
  /(?:field|input)s?\b|\b(?:flag|option|param|parameter|arg|argument|prop|property|attribute|column)s?\b/i;

export const saysOptional = (title: string) =>
  /^(?:[([]optional[)\]]|optional[*_]*:)/i.test(withoutNumber(title)) ||
  /[([](?:Optional|OPTIONAL)[)\]][*_]*$/.test(title) ||
  (LOWER_CASE_MARK.test(title) && !MAY_BE_OPTIONAL.test(title));
