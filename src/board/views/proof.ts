/** What stands behind one Todo's work. */

import { whyUnproved } from '../../core/hand-over/work.ts';
import type { BrokenLines } from '../../core/model.ts';
import { plural } from '../../core/text.ts';
import type { TodoView } from '../../core/todo/view.ts';
import { html } from './html.ts';

const FIRST_TESTS = 5;

function tests(lead: string, names: string[] = [], tone = '') {
  const rows = (some: string[]) => html`<ul class="tests ${tone}">${some.map((name) => html`<li>${name}</li>`)}</ul>`;
  const rest = names.slice(FIRST_TESTS);
  const more = rest.length > 0 && html`<details><summary>and ${rest.length} more</summary>${rows(rest)}</details>`;
  return names.length > 0 && html`<p class="soft">${lead}</p>${rows(names.slice(0, FIRST_TESTS))}${more}`;
}

function searchInWords({ search, tried = 0, of, unnoticed = [] }: BrokenLines): string | false {
  if (search === 'pending') return 'The search for lines that no test notices has not ended yet.';
  const found = unnoticed.length ? `${unnoticed.length} went unnoticed` : 'the tests noticed each';
  const result = tried > 0 && `As a trial, loopx broke ${plural(tried, 'changed line')}, and ${found}.`;
  return search === 'whole'
    ? result
    : `${result || ''} The search was cut short${of ? `, at ${tried} of ${of} lines` : ''}.`;
}

/** Nothing, if there is nothing to say. */
export function proofOf(todo: TodoView) {
  const why = whyUnproved(todo);
  const search = todo.broken_lines && searchInWords(todo.broken_lines);
  const parts = [
    tests('These tests pass with this work, and fail without it:', todo.proving_tests, 'good'),
    why && html`<p><b>No test proves it</b>, says ${why.by}:</p><p class="text quote">${why.reason}</p>`,
    tests('These are flaky, and prove nothing:', todo.flaky_tests),
    search && html`<p class="soft">${search}</p>`,
  ];
  return parts.some(Boolean) && html`${parts}`;
}
