/** Which tests were asked for. Without a selection, all are. */

import { resolve } from 'node:path';
import type { SelectedTests } from '../../../core/proof/results/report.ts';

type Selection = SelectedTests[] | undefined;

export const wantsFile = (only: Selection, file: string) => !only || only.some((each) => each.file === resolve(file));

export const wantsTest = (only: Selection, file: string, names: string[]) =>
  !only ||
  only.some((each) => each.file === resolve(file) && (each.names ?? []).every((name, at) => name === names[at]));

export const escaped = (text: string) => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');

/** A pattern for the full names of the selected tests. There is none if a whole file is selected. */
export function namePattern(only: Selection): string | undefined {
  if (!only?.length || only.some(({ names }) => !names?.length)) return undefined;
  return `(?:^| )(?:${only.map(({ names = [] }) => names.map(escaped).join('(?: | > )')).join('|')})(?: |$)`;
}
