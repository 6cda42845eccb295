import { refused } from '../core/errors.ts';
import { declaredFormat, FORMAT } from '../core/format.ts';
import { isId } from '../core/ids.ts';
import { isLive, locate, type RecordLocation } from '../core/layout.ts';
import type { StateProblem } from '../core/model.ts';
import { type Format, ordered } from '../core/shape.ts';
import agents from '../generated/agent.ts';
import effects from '../generated/effect.ts';
import evidence from '../generated/evidence.ts';
import gates from '../generated/gate.ts';
import goal from '../generated/goal.ts';
import monitors from '../generated/monitor.ts';
import progress from '../generated/progress.ts';
import pulls from '../generated/pull.ts';
import receipts from '../generated/receipt.ts';
import settings from '../generated/settings.ts';
import todos from '../generated/todo.ts';
import { upgradeOf } from './upgrade/read.ts';
import { fromYaml } from './yaml.ts';

export const FORMATS = {
  settings,
  goal,
  progress,
  agents,
  todos,
  gates,
  monitors,
  effects,
  pulls,
  done: todos,
  evidence,
  receipts,
};

export const formatOf = (kind: RecordLocation['kind']) => FORMATS[kind] as Format<object>;

export const asJson = (kind: RecordLocation['kind'], record: object) =>
  JSON.stringify(ordered(record, formatOf(kind).shape));

/**
 * The live record that a file holds, or what is wrong with it. Nothing, for a file that is no live record. `format` is
 * that of the state which holds the file.
 */
export function parseRecord(
  file: string,
  text: string,
  format: number,
): { record: object } | { problem: StateProblem } | undefined {
  const place = locate(file);
  if (!place || !isLive(place.kind)) return undefined;
  const declared = place.kind === 'settings' ? declaredFormat(text) : 0;
  if (declared > FORMAT) {
    throw refused(
      'format_too_new',
      `The state has format ${declared}, and this loopx reads up to ${FORMAT}. Please upgrade git-loopx.`,
      'loopx --version',
    );
  }
  const parsed = fromYaml(formatOf(place.kind), text, upgradeOf(place.kind, format));
  const problem = (line: number, message: string) => ({ problem: { goal: place.goal, file, line, message } });
  if ('message' in parsed) return problem(parsed.line, parsed.message);
  const { id } = parsed.value as { id?: string };
  if (id !== place.id || (id && !isId(id)))
    return problem(1, `the id ${id} must be the one in the file's path, and safe as a file name`);
  return { record: parsed.value };
}
