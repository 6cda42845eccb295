import type { CheckConfig } from '../../model.ts';

/**
 * How a turn runs. In a chat the agent has `commands` or MCP `tools`. Under a runner it only `edits` files, in a work
 * tree that is ready for it, and loopx does the rest.
 */
export type Way = 'commands' | 'tools' | 'edits';

/** What the work tree and the caller add to a packet. */
export interface Place {
  /** `commands`, unless set. */
  way?: Way;
  /** The code remote, if there is one. */
  remote?: string;
  branch?: string;
  commit?: string;
  tree?: string;
  /** Of the commits that `codeToFind` gave, those that HEAD contains. */
  inHead?: string[];
  /** Of the trees that it gave, those that this clone has. */
  inClone?: string[];
  /** The files that earlier turns on the Todo have changed. */
  changed?: string[];
  checks?: Record<string, CheckConfig>;
  /** The command that shows what the whole Goal has changed. */
  diff?: string;
  /** What the agent must know about the state of its work tree. */
  advice?: string[];
  /** The file that holds a request which is too long for a packet. */
  requestFile?: string;
  /** For an audit: the file that holds all that people have said. */
  saidFile?: string;
  /** Where the agent may answer without calling loopx. */
  resultFile?: string;
  summaryFile?: string;
}

const FULL_TEXT = {
  goal: ['loopx goal show', 'status with goal: true'],
  gates: ['loopx gate show ID', 'status with goal: true'],
  todo: ['loopx todo show ID', 'status with todo: ID'],
  todos: ['loopx todo list --all', 'status'],
  notes: ['loopx goal notes WORDS', 'status with search: WORDS'],
  agent: ['loopx agent vision', 'status with goal: true'],
} as const;

/** The command or tool that shows all of something. */
export const whereToRead = ({ way }: Place, what: keyof typeof FULL_TEXT) => FULL_TEXT[what][way === 'tools' ? 1 : 0];
