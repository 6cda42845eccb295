import type { Usage } from '../../core/limits/usage.ts';
import type { Command, CommandExit } from '../../exec/command.ts';
import type { Launcher } from '../../exec/launcher.ts';
import type { Purpose } from '../../exec/policy.ts';

export interface PresetAgent {
  preset: string;
  /** Unless set, the host chooses as its own settings say. */
  model?: string;
}

/** A conversation that a host has kept on this machine. */
export interface Conversation {
  /** The host's own id for it. */
  id: string;
  /** The folder in which it last ran. */
  cwd: string;
  /** The host has been told that it belongs to the turn's folder now. */
  isMoved?: boolean;
  /** What the host last reported for it. Some hosts count on from there. */
  usage: Usage;
}

/** How to start an agent. A string is a shell command, and a list is a program with its arguments. */
export type AgentSpec =
  PresetAgent | { acp: string | string[] } | { run: string } | { argv: string[]; packet?: 'stdin' | 'argument' };

export interface McpServer {
  command: string;
  args: string[];
  /** Some hosts take this on their command line, so it must hold no secret. */
  env: Record<string, string>;
}

/** What the agent is given and may do, besides editing the files in its work tree. */
export interface Access {
  /** The shell commands of the configured checks and setup. */
  checks: string[];
  /** Further commands that it may run, each given by its first words. */
  allow: string[];
  /** Folders outside the work tree in which it may write. They must exist. */
  writableFolders: string[];
  /** It runs in loopx's sandbox, where it may do anything, whatever the lists above say. */
  isConfined?: boolean;
  /** Handed to the hosts that can take a server for one run. The others use the `loopx` command. */
  mcpServer?: McpServer;
  /** Goes to the host's own cap, where it has one. */
  maxCostUsd?: number;
}

export interface TurnRequest extends Access, Pick<Command, 'cwd' | 'log' | 'timeoutMs' | 'stall' | 'signal'> {
  prompt: string;
  /** The conversation to continue, where the host can. Otherwise it starts a new one. */
  conversation?: Conversation;
  /** Given the last message of a preset or ACP agent that has stopped, what to ask it before the turn ends. */
  followUp?(message: string): string | undefined;
  launcher: Launcher;
  /** What the agent's environment has besides that of its role. */
  purpose?: Omit<Purpose, 'role'>;
  /** Gets one line on what the agent is doing, or its cost so far. */
  onProgress?(progress: { line?: string; cost_usd?: number }): void;
}

export interface ReportedLimit {
  message: string;
  /** When the limit resets, if the host said. */
  retry_at?: string;
}

/** How a turn went. Credentials are masked in all its text. */
export interface AgentResult extends Pick<CommandExit, 'ok' | 'how' | 'unstarted' | 'stopped' | 'refusedHosts'> {
  /** The agent's last message. */
  summary?: string;
  /** Set if the host gave an id for the conversation. */
  conversation?: Conversation;
  /** The model that the host says it used. */
  model?: string;
  /** The host said that a subscription covers the turn, so its cost is only what the tokens would have cost. */
  isOnSubscription?: boolean;
  hasUsedTools?: boolean;
  /** The turn failed because the host does not know the model that was named. These are its words. */
  unknownModel?: string;
  /** The host's own words for a failure. */
  error?: string;
  /** The user's variables that the failure names, and that the agent was not given. */
  missedVariables?: string[];
  /** A figure that the host did not report is left out. Input tokens include cached ones, and output tokens reasoning. */
  usage: Usage;
  /** The turn failed because of a usage limit. */
  limit?: ReportedLimit;
  /**
   * The output ends on a limit message, though the host did not fail with it. An agent may quote such a message, so
   * this is a limit only if the turn did nothing.
   */
  endsOnLimit?: ReportedLimit;
  /** The turn failed because the host had spent `maxCostUsd`. */
  reachedMaxCost?: boolean;
  /** A person interrupted the agent in its own chat, so no further turn should start. */
  stoppedByPerson?: boolean;
  /** The permission requests that were refused. */
  denied: string[];
}
