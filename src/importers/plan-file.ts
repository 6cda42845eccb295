/** What `loopx run --plan` makes of a file in another tool's format. */

import { basename, resolve } from 'node:path';
import type { Draft } from '../core/draft.ts';
import { invalid } from '../core/errors.ts';
import type { GoalState } from '../core/model.ts';
import { oneLine, plural, shellWord } from '../core/text.ts';
import { type ImportCounts, importItems } from './apply.ts';
import { parseEditedJson } from './json.ts';
import { isFile, loadTracker, objectiveOf, readText, requireItems } from './load.ts';
import { itemsNotIn } from './match.ts';
import { placeOf } from './plan-place.ts';
import { checkboxIn } from './sources/markdown/checkboxes.ts';
import { markdownLines } from './sources/markdown/lines.ts';
import { isRalphJson } from './sources/ralph.ts';
import { isTaskmasterJson } from './sources/taskmaster.ts';
import { idFrom, redactedFindings } from './todo-text.ts';
import { type ImportFinding, isFinished, TOOLS, type Tool } from './tracker.ts';

/** A key of a loopx plan at the start of a line, with its value nested below or in brackets. */
const PLAN_KEY = /^(?:goal|todos|gates):\s*(?:$|[[{#])/;
/** Such a key in any spelling that was meant as one, so that the reader of loopx plans can say what is wrong. */
const MENTIONS_PLAN_KEY = /(?:^|[{,])[ \t]*["'“”]?(?:goal|todo|gate)s?["'“”]?[ \t]*:/im;
const FINDINGS_SHOWN = 5;
const OPTIONAL_SHOWN = 30;

/** Reads another tool's plan. For a loopx plan it returns undefined, and a file that is no plan is refused. */
export function readOtherPlan(path: string) {
  const tool = isFile(path) ? toolOf(path) : undefined;
  if (!tool) return undefined;
  const tracker = loadTracker(tool, resolve(path));
  requireItems(tool, path, tracker);
  return {
    objective: objectiveOf(tool, tracker),
    name: idFrom(tracker.name),
    documents: tracker.documents ?? [],
    unfinishedNotIn: (tx: Draft, g: GoalState) =>
      itemsNotIn(tx, g, tracker.items).filter((item) => !isFinished(item)).length,
    addTo(tx: Draft, g: GoalState): string[] {
      const { counts, findings } = importItems(tx, g, TOOLS[tool], tracker.items);
      return [countLine(path, counts), ...findingLines(tool, path, [...tracker.findings, ...findings])];
    },
  };
}

function countLine(path: string, { read, added, existing }: ImportCounts): string {
  const counts = Object.entries({ ...added, 'in the Goal already': existing }).filter(([, count]) => count > 0);
  return `Read ${plural(read, 'item')} from ${basename(path)}: ${counts.map(([name, count]) => `${count} ${name}`).join(', ')}.`;
}

/** What could not be read comes first. Prose that is not work comes last, since most checklists have some. */
function findingLines(tool: Tool, path: string, findings: ImportFinding[]): string[] {
  const rank = ({ kind }: ImportFinding) => (kind === 'unreadable' ? 0 : kind === 'not_work' ? 2 : 1);
  const optional = redactedFindings(findings.filter(({ kind }) => kind === 'optional'));
  const others = findings.filter(({ kind }) => kind !== 'optional');
  const shown = redactedFindings(others.toSorted((a, b) => rank(a) - rank(b)).slice(0, FINDINGS_SHOWN));
  const lines = [
    ...optional.slice(0, OPTIONAL_SHOWN).map(({ where, message }) => `Left out as optional: ${message} (${where})`),
    ...shown.map(
      ({ kind, where, message }) =>
        `${kind === 'unreadable' || kind === 'not_work' ? 'Left out' : 'Note'}: ${message} (${where})`,
    ),
  ].map((line) => oneLine(line));
  const rest = findings.length - lines.length;
  return rest ? [...lines, `For ${rest} more, run: loopx import ${tool} ${shellWord(path)} --dry-run --json`] : lines;
}

/** The tool whose file this is, or nothing for a loopx plan. That can hold checkboxes in a Todo's body, so it is ruled out first. */
function toolOf(path: string): Tool | undefined {
  const text = readText(path);
  const json = jsonOrUndefined(text);
  if (isRalphJson(json)) return 'ralph';
  if (isTaskmasterJson(json) && !/\.ya?ml$/i.test(path)) return 'taskmaster';
  // Broken or fenced JSON goes to the reader that can say what is wrong with it.
  if (json === undefined && /\.json$/i.test(path)) {
    if (/"userStories"\s*:\s*\[/.test(text)) return 'ralph';
    if (/"tasks"\s*:\s*\[/.test(text)) return 'taskmaster';
  }
  if (json === undefined && !/\.(?:json|ya?ml)$/i.test(path)) {
    const lines = markdownLines({ path, text }, []);
    const planKeys = lines.filter(({ text, indent }) => indent === 0 && PLAN_KEY.test(text));
    if (planKeys.some(({ isCode }) => !isCode)) return undefined;
    const boxes = lines.filter(({ text }) => checkboxIn(text));
    if (boxes.some(({ isCode }) => !isCode)) return 'markdown';
    if (planKeys.length > 0) return undefined;
    if (boxes.length > 0) return 'markdown';
    if (/\.(?:md|markdown)$/i.test(path)) throw notAPlan(path);
  }
  if (text.trim() === '' || MENTIONS_PLAN_KEY.test(text)) return undefined;
  throw notAPlan(path);
}

const notAPlan = (path: string) =>
  invalid(
    'invalid_plan',
    `${basename(path)} is not a plan in a form that loopx reads. The forms are: Markdown with checkboxes such as "- [ ] Write the parser", as spec-kit, Kiro and ralphex write it; a Ralph prd.json with "userStories"; a Task Master tasks.json; and a loopx plan with goal, todos or gates. An agent can make a plan from any other file that is committed.`,
    `loopx run ${shellWord(`Do what ${placeOf(path).path} describes`)}`,
  );

function jsonOrUndefined(text: string): unknown {
  try {
    return parseEditedJson(text);
  } catch {
    return undefined;
  }
}
