import type { HostNeeds } from '../exec/policy.ts';
import type { Env } from '../system/env.ts';
import type { HostReport } from './turn/report.ts';
import type { Access } from './turn/types.ts';

export interface HeadlessCommand {
  argv: string[];
  /** The packet goes to standard input, or is the last argument. */
  packet: 'stdin' | 'argument';
  env?: Env;
}

/** How to run one turn on a host with nobody at a terminal, and how to read what it prints. */
export interface HostPreset {
  /** What `--with` takes. */
  name: string;
  /** The environment variables that may hold the model's key. */
  keyVariables: string[];
  reportsCost: boolean;
  /** Where `access.isConfined`, this allows every command and turns the host's own sandbox off. */
  command(access: Access): HeadlessCommand;
  /** What it needs inside the sandbox. */
  needs: HostNeeds;
  /** Variables that it gets only there. */
  confinedEnv?: Env;
  /** The arguments with which it exits with 0 only while it is signed in. It calls no model for that. */
  loginProbe?: string[];
  /** Whether a user's own command with these words starts a sandbox of the host's, which cannot run inside ours. */
  startsOwnSandbox?(words: string[]): boolean;
  /** The name of a separate program through which it speaks ACP. */
  adapter?: string;
  /** Makes `command` continue a conversation, whose id `readEvent` has put into the report. `movedTo` is its new folder. */
  continuing?(argv: string[], conversation: string, movedTo?: string): string[];
  /** It can continue a conversation that began in another folder, and then works in the new one. */
  continuesInOtherFolder?: boolean;
  /** For a host that cannot: a shell command that moves a conversation to the folder in which it runs, or fails. */
  moving?(conversation: string, folder: string): string;
  /** It prints nothing until it ends, so its silence is no sign of a stall. */
  printsOnlyAtEnd?: boolean;
  /** The flag that names a model. */
  modelFlag?: string;
  /** The usage of a continued conversation includes that of its earlier runs. */
  reportsWholeConversation?: boolean;
  /** Where this is set, turns run over ACP with this command, and `command` is only for users' own scripts. */
  acp?: string[];
  /** Added to a command that starts this host over ACP, for what it does not take through the protocol. */
  acpFlags?(access: Access): string[];
  /** Variables that make the host say more. They are set however it is started. */
  env?: Env;
  /** Variables to set, or to unset, for it to work in this environment. */
  variablesFor?(env: Env): Env;
  /** Says which of several logins in the environment it will bill. */
  whoPays?(env: Env): string | undefined;
  /** Reads one JSON event of standard output. It must pass over the events of other hosts. */
  readEvent?(event: never, report: HostReport): void;
  /** The cause of a failure that a line of standard error gives, where the host's own event leaves it out. */
  causeIn?(line: string): string | undefined;
  /** Matches the error with which it ends when another of its processes is using files that they share. */
  collision?: RegExp;
  /** The error that a line of standard error reports, after which the host will try again by itself. */
  retriedErrorIn?(line: string): string | undefined;
}

/** A preset with what the catalog adds from its host. */
export interface Preset extends HostPreset {
  /** The host's id. */
  surface: string;
  program: string;
}

/** The keys of the common providers, for hosts that work with any of them. */
export const PROVIDER_KEYS = [
  ...['ANTHROPIC_API_KEY', 'ANTHROPIC_AUTH_TOKEN', 'ANTHROPIC_OAUTH_TOKEN', 'OPENAI_API_KEY', 'AZURE_OPENAI_API_KEY'],
  ...['GEMINI_API_KEY', 'GOOGLE_GENERATIVE_AI_API_KEY', 'OPENROUTER_API_KEY', 'OPENCODE_API_KEY', 'DEEPSEEK_API_KEY'],
  ...['GROQ_API_KEY', 'MISTRAL_API_KEY', 'XAI_API_KEY', 'AWS_BEARER_TOKEN_BEDROCK'],
];
