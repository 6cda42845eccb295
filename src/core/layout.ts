import { hash } from './ids.ts';
import {
  emptyGoalState,
  FORMAT,
  type Goal,
  type GoalState,
  type Problem,
  type Progress,
  type Settings,
  type State,
} from './model.ts';

/** Where each record lives on the state branch. */

export const SETTINGS_PATH = 'loopx.yaml';

const FOLDERS = ['agents', 'todos', 'gates', 'monitors', 'effects', 'pulls'] as const;
type Folder = (typeof FOLDERS)[number];

export type LiveKind = 'settings' | 'goal' | 'progress' | Folder;
export type HistoryKind = 'done' | 'evidence' | 'receipts';

export interface Location {
  kind: LiveKind | HistoryKind;
  goal?: string;
  /** The id that the file's name promises. */
  id?: string;
}

const bucket = (id: string) => ((hash(id) >>> 8) & 0xff).toString(16).padStart(2, '0');

export const donePath = (goal: string, id: string) => `goals/${goal}/done/${bucket(id)}.yaml`;
export const evidencePath = (goal: string, id: string) => `goals/${goal}/evidence/${bucket(id)}.yaml`;
export const receiptPath = (opId: string) => `receipts/${bucket(opId)}.yaml`;

export const bucketPaths = (folder: string) =>
  Array.from({ length: 256 }, (_, n) => `${folder}/${n.toString(16).padStart(2, '0')}.yaml`);

export function recordPath(kind: Exclude<LiveKind, 'settings'>, goal: string, id = goal): string {
  if (kind === 'goal' || kind === 'progress') return `goals/${goal}/${kind}.yaml`;
  return `goals/${goal}/${kind}/${kind === 'todos' ? `${bucket(id).charAt(0)}/` : ''}${id}.yaml`;
}

const IN_GOAL =
  /^goals\/([^/]+)\/(?:(goal|progress)|(agents|todos|gates|monitors|effects|pulls|done|evidence)\/(?:[^/]+\/)?([^/]+))\.yaml$/;

/** What a path holds. A Todo is found in any shard, so that one can be written by hand. */
export function locate(path: string): Location | undefined {
  if (path === SETTINGS_PATH) return { kind: 'settings' };
  if (/^receipts\/[^/]+\.yaml$/.test(path)) return { kind: 'receipts' };
  const [, goal, single, folder, id] = IN_GOAL.exec(path) ?? [];
  return goal ? { kind: (single ?? folder) as Location['kind'], goal, id: single === 'goal' ? goal : id } : undefined;
}

export const isLive = (kind: Location['kind']): kind is LiveKind =>
  kind !== 'done' && kind !== 'evidence' && kind !== 'receipts';

export interface Placed {
  path: string;
  kind: LiveKind;
  goal?: string;
  record: object;
}

/** Every live record of a state, with its path. */
export function* placedRecords(state: State): Generator<Placed> {
  yield { path: SETTINGS_PATH, kind: 'settings', record: state.settings };
  for (const [goal, g] of state.goals) {
    for (const kind of ['goal', 'progress'] as const)
      yield { path: recordPath(kind, goal), kind, goal, record: g[kind] };
    for (const kind of FOLDERS)
      for (const [id, record] of g[kind]) yield { path: recordPath(kind, goal, id), kind, goal, record };
  }
}

/** Builds a state from valid records, given as JSON by path. It shares nothing with any other. */
export function assemble(records: Map<string, string>, known: Problem[]): State {
  const state: State = { settings: { format: FORMAT }, goals: new Map(), problems: [...known] };
  const goals = new Map<string, GoalState>();
  for (const [file, json] of records) {
    const { kind, goal = '', id = '' } = locate(file) as Location;
    const record: unknown = JSON.parse(json);
    if (kind === 'settings') {
      state.settings = record as Settings;
      continue;
    }
    const g = goals.get(goal) ?? emptyGoalState(undefined as unknown as Goal);
    goals.set(goal, g);
    if (kind === 'goal') g.goal = record as Goal;
    else if (kind === 'progress') g.progress = record as Progress;
    else if (g[kind as Folder].has(id))
      state.problems.push({ goal, file, line: 1, message: `another file has the id ${id}` });
    else (g[kind as Folder] as Map<string, unknown>).set(id, record);
  }
  for (const [goal, g] of goals) {
    if (state.problems.some((problem) => problem.goal === goal)) continue;
    if (g.goal) state.goals.set(goal, g);
    else state.problems.push({ goal, file: recordPath('goal', goal), line: 1, message: 'the file is missing' });
  }
  return state;
}
