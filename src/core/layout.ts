import { FORMAT } from './format.ts';
import { hash } from './ids.ts';
import { emptyGoalState, type Goal, type GoalState, type State, type StateProblem } from './model.ts';

/** The GitHub workflow and the program that it runs, on the default branch of the code. */
export const WORKFLOW_FILE = 'loopx.yml';
export const WORKFLOW_PATH = `.github/workflows/${WORKFLOW_FILE}`;
export const RUNNER_PATH = '.github/loopx/runner.cjs';

// The rest of this file says where each record lives on the state branch.

export const SETTINGS_PATH = 'loopx.yaml';

const FOLDERS = ['agents', 'todos', 'gates', 'monitors', 'effects', 'pulls'] as const;
type Folder = (typeof FOLDERS)[number];

export type LiveKind = 'settings' | 'goal' | 'progress' | Folder;
export type HistoryKind = 'done' | 'evidence' | 'receipts';

export interface RecordLocation {
  kind: LiveKind | HistoryKind;
  goal?: string;
  /** The id that the file's name promises. */
  id?: string;
}

const BUCKETS = Array.from({ length: 256 }, (_, n) => n.toString(16).padStart(2, '0'));
const bucket = (id: string) => BUCKETS[(hash(id) >>> 8) & 0xff] as string;

export const donePath = (goal: string, id: string) => `goals/${goal}/done/${bucket(id)}.yaml`;
export const evidencePath = (goal: string, id: string) => `goals/${goal}/evidence/${bucket(id)}.yaml`;
export const receiptPath = (opId: string) => `receipts/${bucket(opId)}.yaml`;

export const bucketPaths = (folder: string) => BUCKETS.map((name) => `${folder}/${name}.yaml`);

export function recordPath(kind: Exclude<LiveKind, 'settings'>, goal: string, id = goal): string {
  if (kind === 'goal' || kind === 'progress') return `goals/${goal}/${kind}.yaml`;
  return `goals/${goal}/${kind}/${kind === 'todos' ? `${bucket(id).charAt(0)}/` : ''}${id}.yaml`;
}

const IN_GOAL =
  /^goals\/([^/]+)\/(?:(goal|progress)|(agents|todos|gates|monitors|effects|pulls|done|evidence)\/(?:[^/]+\/)?([^/]+))\.yaml$/;

/** What a path holds. A Todo is found in any shard, so that one can be written by hand. */
export function locate(path: string): RecordLocation | undefined {
  if (path === SETTINGS_PATH) return { kind: 'settings' };
  if (/^receipts\/[^/]+\.yaml$/.test(path)) return { kind: 'receipts' };
  const [, goal, single, folder, id] = IN_GOAL.exec(path) ?? [];
  return goal
    ? { kind: (single ?? folder) as RecordLocation['kind'], goal, id: single === 'goal' ? goal : id }
    : undefined;
}

export const isLive = (kind: RecordLocation['kind']): kind is LiveKind =>
  kind !== 'done' && kind !== 'evidence' && kind !== 'receipts';

/** Visits every live record of a state, with its path. */
export function eachRecord(state: State, visit: (path: string, kind: LiveKind, record: object) => void) {
  visit(SETTINGS_PATH, 'settings', state.settings);
  for (const [goal, g] of state.goals) {
    for (const kind of ['goal', 'progress'] as const) visit(recordPath(kind, goal), kind, g[kind]);
    for (const kind of FOLDERS)
      for (const record of g[kind].values()) visit(recordPath(kind, goal, record.id), kind, record);
  }
}

/** Builds a state from valid records, given as JSON by path. It shares nothing with any other. */
export function assemble(records: Map<string, string>, known: StateProblem[]): State {
  const state: State = { settings: { format: FORMAT }, goals: new Map(), problems: [...known] };
  const goals = new Map<string, GoalState>();
  // Every command runs this for every live record, so a folder of many is located only once.
  const folders = new Map<string, Map<string, unknown>>();
  records.forEach((json, file) => {
    const record = JSON.parse(json);
    const folder = file.slice(0, file.lastIndexOf('/'));
    const siblings = folders.get(folder);
    if (siblings && !siblings.has(record.id)) {
      siblings.set(record.id, record);
      return;
    }
    const { kind, goal = '' } = locate(file) as RecordLocation;
    if (kind === 'settings') {
      state.settings = record;
      return;
    }
    const g = goals.get(goal) ?? emptyGoalState(undefined as unknown as Goal);
    goals.set(goal, g);
    if (kind === 'goal' || kind === 'progress') g[kind] = record;
    else if (g[kind as Folder].has(record.id))
      state.problems.push({ goal, file, line: 1, message: `another file has the id ${record.id}` });
    else folders.set(folder, g[kind as Folder].set(record.id, record));
  });
  for (const [goal, g] of goals) {
    if (state.problems.some((problem) => problem.goal === goal)) continue;
    if (g.goal) state.goals.set(goal, g);
    else state.problems.push({ goal, file: recordPath('goal', goal), line: 1, message: 'the file is missing' });
  }
  return state;
}
