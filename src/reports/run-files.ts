import { resolve } from 'node:path';
import { CORE_SCHEMA, loadAll } from 'js-yaml';
import { invalid, messageOf } from '../core/errors.ts';
import type { Run } from '../core/model.ts';
import { faultIn, tidied } from '../core/shape.ts';
import format from '../generated/run.ts';
import { isRecord, textOf } from '../importers/tracker.ts';
import { LIMITS } from '../store/yaml.ts';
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

function runsIn(file: string, text: string): Run[] {
  const refuse = (why: string) => invalid('invalid_run', `${file}: ${why}.`, 'loopx compare --help');
  let entries: unknown[];
  try {
    entries = loadAll(text, { schema: CORE_SCHEMA, maxDepth: LIMITS.depth, maxAliases: 100 }).flat().filter(Boolean);
  } catch (error) {
    throw refuse(`it is neither JSON nor YAML: ${messageOf(error).split('\n')[0]}`);
  }
  if (entries.length === 0) throw refuse('it holds no run');
  return entries.map((entry, index) => {
    const run = tidied(isRecord(entry) && 'run' in entry ? entry.run : entry, format.shape);
    const measures = isRecord(run) && isRecord(run.measures) ? run.measures : {};
    for (const [name, value] of Object.entries(measures)) measures[name] = spelled(value);
    const fault = faultIn(format, run);
    if (fault) throw refuse(`${entries.length > 1 ? `in run ${index + 1}, ` : ''}${fault.message}`);
    return run as Run;
  });
}

/** Validation reads numbers from text, but would also make 0 of `false` or of an empty text, which is no measurement. */
function spelled(value: unknown): string | null {
  const text = textOf(value).toLowerCase();
  return /^(unknown|n\/a|\?)?$/.test(text) ? null : text.replace(/^yes$/, 'true').replace(/^no$/, 'false');
}
