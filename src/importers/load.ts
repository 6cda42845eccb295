import { existsSync, readdirSync, statSync } from 'node:fs';
import { basename, dirname, join, parse as parsePath, resolve, sep } from 'node:path';
import { invalid, messageOf } from '../core/errors.ts';
import { redacted } from '../core/secrets.ts';
import { isRecord, textOf } from '../core/shape.ts';
import { readUserFile } from '../system/user-file.ts';
import { listOf } from './fields.ts';
import { parseEditedJson } from './json.ts';
import { placeOf, pointToPlan } from './plan-place.ts';
import { readBacklog } from './sources/backlog.ts';
import { readBeads } from './sources/beads.ts';
import { parseYamlFields } from './sources/front-matter.ts';
import { readLoopx } from './sources/loopx.ts';
import { readMarkdown } from './sources/markdown/read.ts';
import { isRalphJson, readRalph } from './sources/ralph.ts';
import { readTaskmaster } from './sources/taskmaster.ts';
import { storableText } from './todo-text.ts';
import { TOOLS, type Tool, type Tracker } from './tracker.ts';

const MAX_BYTES = 64 * 2 ** 20;
const LOOPX_STATE = 'ACTIVE_GOAL_STATE.md';

export interface LoadedTracker extends Tracker {
  /** What to call a Goal that is created for these items. */
  name: string;
  /** The name of the one file that holds them. */
  file?: string;
  /** The items are a Goal of their own, and do not join one that is open. */
  isOwnGoal?: boolean;
  /** The files and folders that an agent needs besides its Todo. */
  documents?: string[];
}

const LOADERS: Record<Tool, (path: string, goalId?: string) => LoadedTracker> = {
  beads: loadBeads,
  backlog: loadBacklog,
  loopx: loadLoopx,
  taskmaster: loadTaskmaster,
  markdown: loadMarkdown,
  ralph: loadRalph,
};

/** Finds and reads another tool's data, given its project folder, its own folder, or its file. */
export function loadTracker(tool: Tool, path: string, goalId?: string): LoadedTracker {
  if (!existsSync(path)) throw invalid('not_found', `${path} does not exist.`, `loopx import ${tool} PATH`);
  return LOADERS[tool](path, goalId);
}

/** The objective of a Goal that is created for these items. By it, `run --plan` knows a Goal that `import` has made. */
export const objectiveOf = (tool: Tool, { objective, file }: LoadedTracker) =>
  storableText(objective || (file ? `Finish the tasks in ${file}.` : `Finish the work imported from ${TOOLS[tool]}.`));

/** Refuses a tracker with no items, and gives the first thing that could not be read as the reason. */
export function requireItems(tool: Tool, path: string, { items, findings }: Tracker): void {
  if (items.length > 0) return;
  const first = findings.find(({ kind }) => kind === 'unreadable');
  const hint = findings.some(({ kind }) => kind === 'optional')
    ? ' All of its items are optional. Take the mark off those that you want done.'
    : tool === 'markdown'
      ? ' An item is a line such as "- [ ] Write the parser".'
      : '';
  const why = first ? ` ${first.where}: ${redacted(first.message)}` : hint;
  const next = tool === 'beads' ? ['bd export -o issues.jsonl'] : [];
  throw invalid('no_items', `${path} holds no ${TOOLS[tool]} item that can be read.${why}`, ...next);
}

export const isFile = (path: string) => existsSync(path) && statSync(path).isFile();

export const readText = (path: string) => readUserFile(path, path, MAX_BYTES).replace(/\r\n?/g, '\n');

/** Parses a file that the whole import depends on, so a syntax error stops the import. */
function parseFile<T>(path: string, parse: (text: string) => T): T {
  const text = readText(path);
  try {
    return parse(text);
  } catch (error) {
    throw invalid('unreadable', `${path} cannot be read: ${messageOf(error)}`);
  }
}

const noTracker = (tool: Tool, path: string, expected: string, ...next: string[]) =>
  invalid('no_tracker', `${path} holds no ${TOOLS[tool]} data: expected ${expected}.`, ...next);

function loadBeads(path: string): LoadedTracker {
  const file = [path, join(path, '.beads/issues.jsonl'), join(path, 'issues.jsonl')].find(isFile);
  if (!file)
    throw noTracker(
      'beads',
      path,
      '.beads/issues.jsonl',
      'bd export -o issues.jsonl',
      'loopx import beads issues.jsonl',
    );
  return { name: 'beads', ...readBeads({ path: basename(file), text: readText(file) }) };
}

function loadBacklog(path: string): LoadedTracker {
  const rootConfig = join(path, 'backlog.config.yml');
  const custom = isFile(rootConfig) ? textOf(parseFile(rootConfig, parseYamlFields).backlog_directory) : '';
  const folder = [custom || 'backlog', '.backlog', '.']
    .map((name) => join(path, name))
    .find((candidate) => ['tasks', 'completed', 'drafts'].some((name) => existsSync(join(candidate, name))));
  if (!folder) throw noTracker('backlog', path, 'a folder backlog/tasks', 'loopx import backlog PROJECT_FOLDER');
  const config = [rootConfig, join(folder, 'config.yml'), join(folder, 'config.yaml')].find(isFile);
  const files = readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((name) => /\.md$/i.test(name) && isFile(join(folder, name)))
    .map((name) => ({ path: name.replaceAll(sep, '/'), text: readText(join(folder, name)) }))
    .sort((a, b) => a.path.localeCompare(b.path, 'en', { numeric: true }));
  const statuses = config ? listOf(parseFile(config, parseYamlFields).statuses).map(textOf) : [];
  return { name: 'backlog', ...readBacklog(files, statuses) };
}

function loadLoopx(path: string, goalId?: string): LoadedTracker {
  const direct = [path, join(path, LOOPX_STATE)].find(isFile);
  const goals = direct ? [{ name: basename(dirname(direct)), file: direct }] : goalsInRegistry(path);
  const goal = goals.length === 1 ? goals[0] : goals.find(({ name }) => name.toLowerCase() === goalId?.toLowerCase());
  if (goal)
    return { name: goal.name, isOwnGoal: true, ...readLoopx({ path: basename(goal.file), text: readText(goal.file) }) };
  if (goals.length === 0) throw noTracker('loopx', path, `.loopx/registry.json or ${LOOPX_STATE}`);
  throw invalid(
    'several_goals',
    `${path} holds ${goals.length} LoopX Goals. Import them one at a time.`,
    ...goals.map(({ name }) => `loopx import loopx PATH --goal-id ${name}`),
  );
}

function goalsInRegistry(project: string): { name: string; file: string }[] {
  const path = join(project, '.loopx/registry.json');
  const registry: unknown = isFile(path) ? parseFile(path, JSON.parse) : undefined;
  return listOf(isRecord(registry) ? registry.goals : [])
    .filter(isRecord)
    .map((goal) => ({ name: textOf(goal.id), file: resolve(project, textOf(goal.state_file)) }))
    .filter(({ file }) => isFile(file));
}

function loadTaskmaster(path: string): LoadedTracker {
  const file = ['', '.taskmaster/tasks/tasks.json', 'tasks/tasks.json', 'tasks.json']
    .map((name) => join(path, name))
    .find(isFile);
  if (!file) throw noTracker('taskmaster', path, '.taskmaster/tasks/tasks.json', 'loopx import taskmaster TASKS_JSON');
  const stateFile = join(file, '../../../.taskmaster/state.json');
  const state: unknown = isFile(stateFile) ? parseFile(stateFile, JSON.parse) : undefined;
  const currentTag = isRecord(state) ? textOf(state.currentTag) : undefined;
  const tracker = readTaskmaster(basename(file), parseFile(file, parseEditedJson), currentTag);
  return { name: 'taskmaster', file: basename(file), ...tracker };
}

function loadMarkdown(path: string): LoadedTracker {
  const [file, ...others] = isFile(path)
    ? [path]
    : readdirSync(path).flatMap((name) => (/^(tasks|todo)\.md$/i.test(name) ? join(path, name) : []));
  if (!file || others.length > 0)
    throw noTracker('markdown', path, 'one file named tasks.md or TODO.md', 'loopx import markdown FILE');
  const place = placeOf(file);
  const shownPath = place.feature?.path ?? basename(file);
  const { form, ...tracker } = readMarkdown({ path: shownPath, text: readText(file) });
  pointToPlan(tracker.items, place);
  // Each of these plans numbers its tasks from 1, so two of them cannot share a Goal.
  const isOwnGoal = place.feature !== undefined || form === 'task headings';
  const beside = place.feature ? place.documents.map((name) => join(dirname(file), name)) : [];
  const documents = isOwnGoal ? [file, ...beside] : [];
  return { name: place.feature?.name ?? parsePath(file).name, file: shownPath, isOwnGoal, documents, ...tracker };
}

function loadRalph(path: string): LoadedTracker {
  const file = ['', 'prd.json', 'scripts/ralph/prd.json'].map((name) => join(path, name)).find(isFile);
  const json = file && parseFile(file, parseEditedJson);
  if (!file || !isRalphJson(json))
    throw noTracker('ralph', path, 'a prd.json with a list "userStories"', 'loopx import ralph PRD_JSON');
  const tracker = readRalph(basename(file), json);
  pointToPlan(tracker.items, placeOf(file));
  return { file: basename(file), isOwnGoal: true, ...tracker };
}
