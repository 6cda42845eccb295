/** The one shape into which every other tool's data is read. */

/** Each tool's name on the command line, and in a sentence. */
export const TOOLS = {
  beads: 'Beads',
  backlog: 'Backlog.md',
  loopx: 'LoopX',
  taskmaster: 'Task Master',
  markdown: 'Markdown',
  ralph: 'Ralph',
} as const;
export type Tool = keyof typeof TOOLS;

export interface SourceFile {
  /** Relative, with forward slashes. */
  path: string;
  /** With `\n` as its line ending. */
  text: string;
}

/** One issue, task or checkbox of the other tool. It becomes a Todo, or a Gate. */
export interface Item {
  /** Its id in the other tool, which the Todo keeps as `source`. `depends_on`, `parent` and `successor` hold such ids. */
  source: string;
  /** The other tool gave it no id, so `source` is made from its text and place, and changes when the item is moved. */
  hasNoId?: boolean;
  /** What to make the Todo's id from, in place of `source`. */
  idWords?: string;
  /** File and line, for the report. */
  where: string;
  title: string;
  body: string;
  /** `held` is unfinished work that the other tool would not have handed to an agent. A Gate blocks it here. */
  status: 'open' | 'held' | 'done' | 'dropped';
  /** The status in the other tool's words, so that its counts can be checked against ours. */
  sourceStatus: string;
  priority?: number;
  labels: string[];
  depends_on: string[];
  parent?: string;
  /** The item that replaced it. */
  successor?: string;
  /** A Condition, such as `pr_merged:12`. */
  defer_until?: string;
  /** Set on what a person, not an agent, has to do. While open, it becomes a Gate that blocks these items or the Goal. */
  gate?: { blocks: string[]; blocksGoal: boolean };
  notes: { at?: string; by?: string; text: string }[];
  summary?: string;
  created_at?: string;
  finished_at?: string;
  /** Fields that a Todo does not have. They are listed at the end of its body. */
  otherFields: Record<string, unknown>;
}

export const isFinished = ({ status }: Item) => status === 'done' || status === 'dropped';

/** Something that did not come in as it was. None stops an import. */
export interface ImportFinding {
  kind:
    | 'unreadable'
    | 'not_work'
    | 'optional'
    | 'joined'
    | 'duplicate_id'
    | 'dangling_link'
    | 'cycle'
    | 'shortened'
    | 'credential'
    | 'changed';
  where: string;
  message: string;
}

/** All that a reader in sources/ made of the other tool's files. */
export interface Tracker {
  objective?: string;
  items: Item[];
  findings: ImportFinding[];
}
