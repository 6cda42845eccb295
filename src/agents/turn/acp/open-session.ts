/** Opens the ACP session of a turn: the earlier one where the agent can take it up, or else a new one. */

import {
  type ClientContext,
  type InitializeResponse,
  type NewSessionRequest,
  type NewSessionResponse,
  RequestError,
} from '@agentclientprotocol/sdk';
import type { Conversation, TurnRequest } from '../types.ts';

/** The protocol lets an agent keep a session's first folder, which may be another job's by now. These take the new one. */
const FOLLOW_THE_FOLDER = /claude-agent-acp|codex-acp/;

export interface OpenSession extends Pick<NewSessionResponse, 'sessionId' | 'modes'> {
  /** Set if it is that of an earlier turn. */
  continues?: Conversation;
}

function settingsOf(turn: TurnRequest, { agentCapabilities }: InitializeResponse): NewSessionRequest {
  const { cwd, mcpServer, maxCostUsd, writableFolders } = turn;
  const env = Object.entries(mcpServer?.env ?? {}).map(([name, value]) => ({ name, value }));
  return {
    cwd,
    mcpServers: mcpServer ? [{ name: 'loopx', command: mcpServer.command, args: mcpServer.args, env }] : [],
    additionalDirectories: agentCapabilities?.sessionCapabilities?.additionalDirectories ? writableFolders : undefined,
    // Claude would call its model once more after the turn, to suggest a prompt, and not report that cost.
    _meta: { claudeCode: { options: { promptSuggestions: false, maxBudgetUsd: maxCostUsd } } },
  };
}

/** `session/load` serves too, though it first sends the whole conversation again. */
function methodToContinue({ agentCapabilities: can, agentInfo }: InitializeResponse, isElsewhere: boolean) {
  if (isElsewhere && !FOLLOW_THE_FOLDER.test(agentInfo?.name ?? '')) return undefined;
  return can?.sessionCapabilities?.resume ? 'session/resume' : can?.loadSession ? 'session/load' : undefined;
}

export async function openSession(
  agent: ClientContext,
  about: InitializeResponse,
  turn: TurnRequest,
): Promise<OpenSession> {
  const { conversation, cwd } = turn;
  const method = conversation && methodToContinue(about, conversation.cwd !== cwd && !conversation.isMoved);
  if (conversation && method) {
    const request = { ...settingsOf(turn, about), sessionId: conversation.id };
    try {
      const answer = await agent.request(method, request);
      return { sessionId: conversation.id, modes: answer?.modes, continues: conversation };
    } catch (error) {
      if (!(error instanceof RequestError)) throw error;
    }
  }
  return agent.request('session/new', settingsOf(turn, about));
}
