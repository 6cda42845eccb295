import { resolve } from 'node:path';
import { readYaml } from '../app/input/yaml-text.ts';
import { invalid, LoopxError } from '../core/errors.ts';
import type { Run } from '../core/model.ts';
import { faultIn, isRecord, textOf, tidied } from '../core/shape.ts';
import format from '../generated/run.ts';
import { hasTooManySeparators } from '../store/yaml/limits.ts';
import type { Position } from '../store/yaml/position.ts';
import { readUserFile } from '../system/user-file.ts';
import { compare } from './compare.ts';

/** Sets runs side by side. A file is JSON or YAML, and holds a run, a list of runs, or what `goal report --json` printed. */
export function compareRuns({ cwd }: { cwd: string }, input: { files: string[] }) {
  const paths = input.files.map((file) => resolve(cwd, file));
  const twice = input.files.find((_, index) => paths.indexOf(paths[index] ?? '') < index);
  if (twice) throw invalid('invalid_run', `${twice} is named twice, which would count its runs twice.`);
  const runs = input.files.flatMap((file) => runsIn(file, readUserFile(file === '-' ? 0 : resolve(cwd, file), file)));
  return { ok: true as const, ...compare(runs) };
}

const isReport = (entry: unknown): entry is { run: unknown } => isRecord(entry) && 'run' in entry;

/** The report of a large Goal is past the limit on separators in YAML. This is the same JSON with only its runs. */
function withoutReports(text: string): string | undefined {
  try {
    return JSON.stringify([JSON.parse(text)].flat().map((entry) => (isReport(entry) ? entry.run : entry)));
  } catch {
    return undefined;
  }
}

function runsIn(file: string, text: string): Run[] {
  const shortened = hasTooManySeparators(text) ? withoutReports(text) : undefined;
  const refuse = (why: string, position?: Position) => {
    const at = position && !shortened ? { line: position.line, column: position.column } : undefined;
    return new LoopxError('invalid_run', `${file}${at ? `:${at.line}:${at.column}` : ''}: ${why}.`, {
      next: ['loopx compare --help'],
      facts: { file, ...at },
    });
  };
  const read = readYaml(shortened ?? text, 'core');
  if ('message' in read) throw refuse(read.message.replace(/^broken YAML/, 'it is neither JSON nor YAML'), read);
  const entries = read.documents.flatMap((document) =>
    [document.value]
      .flat()
      .filter((entry) => entry !== null)
      .map((entry, index) => ({ entry, document, path: Array.isArray(document.value) ? [String(index)] : [] }))
      .filter(({ entry }) => entry),
  );
  if (entries.length === 0) throw refuse('it holds no run');
  return entries.map(({ entry, document, path }, index) => {
    const run = tidied(isReport(entry) ? entry.run : entry, format.shape);
    const measures = isRecord(run) && isRecord(run.measures) ? run.measures : {};
    for (const [name, value] of Object.entries(measures)) measures[name] = measurementText(value);
    const fault = faultIn(format, run);
    if (!fault) return run as Run;
    const position = document.positionOf([...path, ...(isReport(entry) ? ['run'] : []), ...fault.path]);
    throw refuse(`${entries.length > 1 ? `in run ${index + 1}, ` : ''}${fault.message}`, position);
  });
}

/** Validation reads numbers from text, but would also make 0 of `false` or of an empty text, which is no measurement. */
function measurementText(value: unknown): string | null {
  const text = textOf(value).toLowerCase();
  return /^(unknown|n\/a|\?)?$/.test(text) ? null : text.replace(/^yes$/, 'true').replace(/^no$/, 'false');
}
