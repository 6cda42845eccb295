/** What `loopx run --plan` makes of a file in another tool's format. */

import { basename, resolve } from 'node:path';
import type { Draft } from '../core/draft.ts';
import type { GoalState } from '../core/model.ts';
import { isRecord } from '../core/shape.ts';
import { oneLine, plural, shellWord } from '../core/text.ts';
import { type ImportCounts, importItems } from './apply.ts';
import { parseEditedJson } from './json.ts';
import { isFile, loadTracker, objectiveOf, readText, requireItems } from './load.ts';
import { itemsNotIn } from './match.ts';
import { checkboxIn } from './sources/checkboxes.ts';
import { markdownLines } from './sources/markdown-lines.ts';
import { isTaskmasterJson } from './sources/taskmaster.ts';
import { idFrom, redactedFindings } from './todo-text.ts';
import { type ImportFinding, isFinished, TOOLS, type Tool } from './tracker.ts';

/** A key of a loopx plan at the start of a line, with its value nested below or in brackets. */
const PLAN_KEY = /^(?:goal|todos|gates):\s*(?:$|[[{#])/;
const FINDINGS_SHOWN = 5;

/** Reads a Task Master tasks.json or a Markdown checklist. For anything else, such as a loopx plan, it returns undefined. */
export function readOtherPlan(path: string) {
  const tool = isFile(path) ? toolOf(path) : undefined;
  if (!tool) return undefined;
  const tracker = loadTracker(tool, resolve(path));
  requireItems(tool, path, tracker);
  return {
    objective: objectiveOf(tool, tracker),
    name: idFrom(tracker.name),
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
  const shown = redactedFindings(findings.toSorted((a, b) => rank(a) - rank(b)).slice(0, FINDINGS_SHOWN));
  const lines = shown.map(({ kind, where, message }) =>
    oneLine(`${kind === 'unreadable' || kind === 'not_work' ? 'Left out' : 'Note'}: ${message} (${where})`),
  );
  const rest = findings.length - shown.length;
  return rest ? [...lines, `For ${rest} more, run: loopx import ${tool} ${shellWord(path)} --dry-run --json`] : lines;
}

/** The tool whose file this is. A loopx plan can hold checkboxes in a Todo's body, so it is ruled out first. */
function toolOf(path: string): Tool | undefined {
  if (/\.ya?ml$/i.test(path)) return undefined;
  const text = readText(path);
  const json = jsonOrUndefined(text);
  if (isRecord(json)) return isTaskmasterJson(json) ? 'taskmaster' : undefined;
  // Broken or fenced JSON goes to the reader that can say what is wrong with it.
  if (/\.json$/i.test(path)) return /"tasks"\s*:\s*\[/.test(text) ? 'taskmaster' : undefined;
  const lines = markdownLines({ path, text }, []);
  const planKeys = lines.filter(({ text, indent }) => indent === 0 && PLAN_KEY.test(text));
  if (planKeys.some(({ isCode }) => !isCode)) return undefined;
  const boxes = lines.filter(({ text }) => checkboxIn(text));
  if (boxes.some(({ isCode }) => !isCode)) return 'markdown';
  return planKeys.length === 0 && (boxes.length > 0 || /\.(?:md|markdown)$/i.test(path)) ? 'markdown' : undefined;
}

function jsonOrUndefined(text: string): unknown {
  try {
    return parseEditedJson(text);
  } catch {
    return undefined;
  }
}
