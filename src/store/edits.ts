import { locate, SETTINGS_PATH } from '../core/layout.ts';
import type { StateProblem } from '../core/model.ts';
import { type Fields, protectedChange, protectedFile } from '../core/protected.ts';
import type { Git } from '../git/git.ts';
import { parseRecord } from './records.ts';

export const holdsState = (git: Git, commit: string) => git.blobs([`${commit}:${SETTINGS_PATH}`])[0] !== undefined;

export const isAppendOnly = (file: string) => ['receipts', 'evidence'].includes(locate(file)?.kind ?? '');

export const REWRITES = 'is append-only, and an earlier entry was changed or removed';

/** The live record in a file, if it is valid. */
export function fieldsIn(file: string, text: string | undefined, format: number): Fields | undefined {
  const parsed = text === undefined ? undefined : parseRecord(file, text, format);
  return parsed && 'record' in parsed ? (parsed.record as Fields) : undefined;
}

/** What is wrong with a change to one file that has no receipt. Such a change may only edit the plan. */
export function judgeEdit(
  file: string,
  old: string | undefined,
  text: string | undefined,
  format: number,
): StateProblem | undefined {
  if (old === text) return undefined;
  const { kind, goal } = locate(file) ?? {};
  const problem = (message: string) => ({ goal, file, line: 1, message });
  const onlyLoopx = (why: string) => problem(`${why}, which only a loopx command may do`);
  if (!kind) return problem('is no record of the state format, and must stay as it is');
  if (isAppendOnly(file)) return text?.startsWith(old ?? '') ? onlyLoopx(`adds ${kind}`) : problem(REWRITES);
  const whole = protectedFile(kind);
  if (whole) return onlyLoopx(whole);
  const parsed = text === undefined ? undefined : parseRecord(file, text, format);
  if (parsed && 'problem' in parsed) return parsed.problem;
  const why = protectedChange(kind, fieldsIn(file, old, format), parsed?.record as Fields | undefined);
  return why ? onlyLoopx(why) : undefined;
}
