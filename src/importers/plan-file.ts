import { basename, resolve } from 'node:path';
import type { Draft } from '../core/draft.ts';
import type { GoalState } from '../core/model.ts';
import { isRecord } from '../core/shape.ts';
import { type ImportCounts, importItems } from './apply.ts';
import { parseEditedJson } from './json.ts';
import { isFile, loadTracker, readText, requireItems } from './load.ts';
import { markdownLines } from './sources/markdown-lines.ts';
import { isTaskmasterJson } from './sources/taskmaster.ts';
import { idFrom, redactedFindings, storableText } from './todo-text.ts';
import { type Finding, TOOLS, type Tool } from './tracker.ts';

/** A plan in another tool's format, read and ready to be added to a Goal. */
export interface OtherPlan {
  /** The document's title, or a sentence that names the file. */
  objective: string;
  /** A valid id for a Goal that is created for it. */
  name: string;
  /** What was left out while reading. */
  findings: Finding[];
  /** Adds the items that the Goal does not have yet. It may run again after a lost race. Its findings are further ones. */
  addTo(tx: Draft, g: GoalState): { counts: ImportCounts; heldGate?: string; findings: Finding[] };
}

/** A key of a loopx plan at the start of a line, with its value nested below or in brackets. */
const PLAN_KEY = /^(?:goal|todos|gates):\s*(?:$|[[{#])/;

/** Reads a Task Master tasks.json or a Markdown checklist. For anything else, such as a loopx plan, it returns undefined. */
export function readOtherPlan(path: string): OtherPlan | undefined {
  const tool = isFile(path) ? toolOf(path) : undefined;
  if (!tool) return undefined;
  const tracker = loadTracker(tool, resolve(path));
  if (tool === 'markdown' && tracker.items.length === 0) return undefined;
  requireItems(tool, path, tracker);
  return {
    objective: storableText(tracker.objective || `Finish the tasks in ${basename(path)}.`),
    name: idFrom(tracker.name),
    findings: redactedFindings(tracker.findings),
    addTo(tx, g) {
      const result = importItems(tx, g, TOOLS[tool], tracker.items);
      return { ...result, findings: redactedFindings(result.findings) };
    },
  };
}

/** The tool whose file this may be. A loopx plan can hold checkboxes in a Todo's body, so it is ruled out first. */
function toolOf(path: string): Tool | undefined {
  if (/\.ya?ml$/i.test(path)) return undefined;
  const text = readText(path);
  const json = jsonOrUndefined(text);
  if (isRecord(json)) return isTaskmasterJson(json) ? 'taskmaster' : undefined;
  const lines = markdownLines({ path, text }, []);
  return lines.some(({ text, indent, isCode }) => !isCode && indent === 0 && PLAN_KEY.test(text))
    ? undefined
    : 'markdown';
}

function jsonOrUndefined(text: string): unknown {
  try {
    return parseEditedJson(text);
  } catch {
    return undefined;
  }
}
