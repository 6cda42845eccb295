import { existsSync, readdirSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve, sep } from 'node:path';
import { invalid, messageOf } from '../core/errors.ts';
import { readUserFile } from '../system/user-file.ts';
import { readBacklog } from './sources/backlog.ts';
import { readBeads } from './sources/beads.ts';
import { fieldsOf } from './sources/front-matter.ts';
import { readLoopx } from './sources/loopx.ts';
import { isRecord, listOf, TOOLS, type Tool, type Tracker, textOf } from './tracker.ts';

const MAX_BYTES = 64 * 2 ** 20;
const LOOPX_STATE = 'ACTIVE_GOAL_STATE.md';

/** Reads another tool's data from its project folder, its own folder, or its file. `name` suggests a Goal id. */
export function readTracker(tool: Tool, path: string, goalId?: string): Tracker & { name: string } {
  if (!existsSync(path)) throw invalid('not_found', `${path} does not exist.`, `loopx import ${tool} PATH`);
  if (tool === 'beads') return { name: 'beads', ...beads(path) };
  return tool === 'backlog' ? { name: 'backlog', ...backlog(path) } : loopx(path, goalId);
}

const isFile = (path: string) => existsSync(path) && statSync(path).isFile();

const read = (path: string) => readUserFile(path, path, MAX_BYTES).replace(/\r\n?/g, '\n');

/** Runs a parser over a file without which nothing else can be understood. */
function settings<T>(path: string, parse: (text: string) => T): T {
  const text = read(path);
  try {
    return parse(text);
  } catch (error) {
    throw invalid('unreadable', `${path} cannot be read: ${messageOf(error)}`);
  }
}

const missing = (tool: Tool, path: string, expected: string, ...next: string[]) =>
  invalid('no_tracker', `${path} holds no ${TOOLS[tool]} data: expected ${expected}.`, ...next);

function beads(path: string): Tracker {
  const file = [path, join(path, '.beads/issues.jsonl'), join(path, 'issues.jsonl')].find(isFile);
  if (!file)
    throw missing('beads', path, '.beads/issues.jsonl', 'bd export -o issues.jsonl', 'loopx import beads issues.jsonl');
  return readBeads({ path: basename(file), text: read(file) });
}

function backlog(path: string): Tracker {
  const rootConfig = join(path, 'backlog.config.yml');
  const custom = isFile(rootConfig) ? textOf(settings(rootConfig, fieldsOf).backlog_directory) : '';
  const folder = [custom || 'backlog', '.backlog', '.']
    .map((name) => join(path, name))
    .find((candidate) => ['tasks', 'completed', 'drafts'].some((name) => existsSync(join(candidate, name))));
  if (!folder) throw missing('backlog', path, 'a folder backlog/tasks', 'loopx import backlog PROJECT_FOLDER');
  const config = [rootConfig, join(folder, 'config.yml'), join(folder, 'config.yaml')].find(isFile);
  const files = readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((name) => /\.md$/i.test(name) && isFile(join(folder, name)))
    .map((name) => ({ path: name.replaceAll(sep, '/'), text: read(join(folder, name)) }))
    .sort((a, b) => a.path.localeCompare(b.path, 'en', { numeric: true }));
  return readBacklog(files, config ? listOf(settings(config, fieldsOf).statuses).map(textOf) : []);
}

function loopx(path: string, goalId?: string): Tracker & { name: string } {
  const direct = [path, join(path, LOOPX_STATE)].find(isFile);
  const goals = direct ? [{ name: basename(dirname(direct)), file: direct }] : registered(path);
  const goal = goals.length === 1 ? goals[0] : goals.find(({ name }) => name.toLowerCase() === goalId?.toLowerCase());
  if (goal) return { name: goal.name, ...readLoopx({ path: basename(goal.file), text: read(goal.file) }) };
  if (goals.length === 0) throw missing('loopx', path, `.loopx/registry.json or ${LOOPX_STATE}`);
  throw invalid(
    'several_goals',
    `${path} holds ${goals.length} LoopX Goals. Import them one at a time.`,
    ...goals.map(({ name }) => `loopx import loopx PATH --goal-id ${name}`),
  );
}

function registered(project: string): { name: string; file: string }[] {
  const path = join(project, '.loopx/registry.json');
  const registry: unknown = isFile(path) ? settings(path, JSON.parse) : undefined;
  return listOf(isRecord(registry) ? registry.goals : [])
    .filter(isRecord)
    .map((goal) => ({ name: textOf(goal.id), file: resolve(project, textOf(goal.state_file)) }))
    .filter(({ file }) => isFile(file));
}
