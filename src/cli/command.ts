import type { ReadStream } from 'node:tty';
import type { Session, SessionOptions } from '../app/session/session.ts';
import { HOST_IDS } from '../generated/host-table.ts';
import type { Paint } from '../render/paint.ts';

/** The process around a command. Tests pass their own. */
export interface Io {
  cwd: string;
  env: Record<string, string | undefined>;
  out(text: string): void;
  err(text: string): void;
  /** Standard output is a terminal. */
  terminal: boolean;
  /** Asks the person at the terminal. Unset where there is none. */
  confirm?(question: string): Promise<boolean>;
  /** The person's keyboard, where there is one. */
  keyboard?(): ReadStream;
  /** The size of the terminal on which standard error is shown. Unset where it is none, or cannot move its cursor. */
  screen?(): { columns: number; rows: number };
  /** The command that starts this program again. */
  self?: string[];
  /** Aborted by Ctrl-C. */
  signal?: AbortSignal;
  /** Makes the first Ctrl-C only abort `signal`, for a command that must tidy up. */
  holdExit?(): void;
}

export interface Flag {
  kind: 'switch' | 'value' | 'number' | 'dollars' | 'list' | 'text';
  help: string;
  /** The placeholder in help. */
  value?: string;
  /** The flag's name, where it is not the field's. */
  name?: string;
  /** A letter that works too, as in `-j`. */
  short?: string;
  required?: boolean;
  /** Matched in any letter case. An amount of dollars takes these words too. */
  choices?: readonly string[];
}

type FlagSettings = Pick<Flag, 'name' | 'short' | 'required' | 'choices'>;
const flag =
  (kind: Flag['kind']) =>
  (value: string, help: string, more?: FlagSettings): Flag => ({ kind, value, help, ...more });

export const value = flag('value');
export const number = flag('number');
export const dollars = (help: string, more?: FlagSettings) => flag('dollars')('USD', help, more);
/** Repeated for each item. */
export const list = flag('list');
/** Long text: `-` reads standard input, and `--NAME-file` a file. */
export const text = (help: string, more?: FlagSettings) => flag('text')('TEXT', help, more);
export const toggle = (help: string): Flag => ({ kind: 'switch', help });

export interface Arg<Field> {
  field: Field;
  help: string;
  optional?: boolean;
  /** Long text: `-` reads standard input, and `--file` a file. */
  text?: boolean;
  /** Takes all the remaining words, as a list. */
  rest?: boolean;
  /** With `rest`: it takes exactly the words after `--`, also when an optional argument before it is left out. */
  afterDashes?: boolean;
}

/** What a command may need beside its input. */
export interface Invocation {
  io: Io;
  json: boolean;
  paint: Paint;
  options: SessionOptions;
  /** The command line itself, for the commands that list or run other commands. */
  program: Program;
}

export interface Program {
  /** The first word of every command, with its summary. */
  nouns: [noun: string, summary: string][];
  commandsOf(noun: string): Promise<Command[]>;
  run(argv: string[], io: Io): Promise<number>;
}

interface Description<Input, Result> {
  /** The words after `loopx`. */
  name: string;
  summary: string;
  example: string;
  /** Reads take `--offline`; writes take `--op-id` and `--as-person`. */
  access: 'read' | 'write' | 'none';
  args?: NoInfer<Arg<keyof Input & string>[]>;
  /** By the field of the input that each fills. */
  flags?: NoInfer<{ [Field in keyof Input]?: Flag }>;
  /** The result for a person. Its strings have been made safe for a terminal. */
  text(result: Result, paint: Paint): string;
  exit?(result: Result, input: Input): number;
}

/** `run` gets a session in the current repository. `runBare` is for a command that may need none. */
export type Command<Input = Record<string, unknown>, Result = object> = Description<Input, Result> &
  (
    | { run(session: Session, input: Input, call: Invocation): Promise<Result> }
    | { runBare(input: Input, call: Invocation): Promise<Result> }
  );

/** Declares a command, checking its flags against the input of its use case. */
export const command = <Input extends object = Record<string, unknown>, Result extends object = never>(
  spec: Command<Input, Result>,
) => spec as unknown as Command;

export const flagName = (field: string, { name }: Flag) => name ?? field.replaceAll('_', '-');

export const GLOBAL_FLAGS: Record<string, Flag> = {
  format: value('FORMAT', 'text or json', { choices: ['text', 'json'] }),
  json: toggle('short for --format json'),
  goal_id: value('ID', 'the Goal; may be left out while one is open'),
  agent_id: value('ID', 'the agent that acts'),
  host_surface: value('HOST', `the agent host: ${HOST_IDS.join(', ')}`),
  thread_id: value('ID', "the host's conversation"),
};

export const ACCESS_FLAGS: Record<Command['access'], Record<string, Flag>> = {
  read: { offline: toggle('use the state as it was last fetched') },
  write: {
    op_id: value('ID', 'make the write safe to repeat'),
    as_person: toggle("confirm an act that is a person's alone"),
  },
  none: {},
};
