import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../core/errors.ts';
import { promptFor } from '../chat/skill.ts';
import { ANSWER_MS, outputOf } from '../program.ts';
import { agentPurpose } from '../turn/purpose.ts';
import type { Driver, DriverEnding, DriverTurn } from './driver.ts';

interface Message {
  type?: string;
  content?: { type: string; text?: string }[];
  error?: { message?: string; status?: number };
}

/** `opencode2 api` finds the user's server, or starts it, and signs in to it. */
function apiOf(turn: DriverTurn, { signal, timeoutMs }: { signal?: AbortSignal; timeoutMs: number }) {
  const { launcher, cwd } = turn;
  // The server's other sessions must not act as this agent.
  const ours = Object.keys(launcher.environment(agentPurpose(turn))).filter((name) => name.startsWith('LOOPX_'));
  const purpose = agentPurpose(turn, { variables: Object.fromEntries(ours.map((name) => [name, undefined])) });
  return async (method: string, path: string, body?: object) => {
    const run = ['opencode2', 'api', method, `/api/${path}`, ...(body ? ['--data', JSON.stringify(body)] : [])];
    const { text, failure } = await outputOf(launcher, {
      ...purpose,
      run,
      cwd,
      timeoutMs,
      signal,
      mayStartServer: true,
    });
    if (failure) throw new Error(failure);
    return JSON.parse(text.trim() || '{}').data;
  };
}

function endingOf(outcome: string, newestFirst: Message[]): DriverEnding {
  // A message from before this turn's prompt says nothing about this turn.
  const last = newestFirst.find(({ type }) => type === 'assistant' || type === 'user');
  const { content = [], error } = last?.type === 'assistant' ? last : {};
  if (outcome === 'succeeded') return { ok: true, lastMessage: content.findLast(({ type }) => type === 'text')?.text };
  const summary = `OpenCode 2 reports the run as ${outcome}${error?.message ? `: ${error.message}` : '.'}`;
  return { ok: false, stop: outcome === 'interrupted', isLimit: error?.status === 429, summary };
}

/** Runs each turn in the user's own OpenCode 2 session. */
export const opencode2Driver =
  (sessionId: string): Driver =>
  async (turn) => {
    const { signal } = turn;
    const api = apiOf(turn, turn);
    const session = `session/${encodeURIComponent(sessionId)}`;
    try {
      await api('post', `${session}/prompt`, { text: promptFor(turn.prompt), delivery: 'queue' });
      // The wait is experimental and can end early, so the list of active sessions has the last word.
      do await api('post', `experimental/${session}/wait`).catch(() => sleep(2000, undefined, { signal }));
      while (sessionId in (await api('get', 'session/active')));
      const { outcome } = await api('get', session);
      // The messages only explain the outcome, so a turn does not fail for want of them.
      const messages = await api('get', `${session}/message?order=desc&limit=5`).catch(() => undefined);
      return endingOf(outcome, Array.isArray(messages) ? messages : []);
    } catch (error) {
      if (signal.aborted) await apiOf(turn, { timeoutMs: ANSWER_MS })('post', `${session}/interrupt`).catch(() => {});
      return { ok: false, summary: `OpenCode 2 session ${sessionId}: ${messageOf(error)}` };
    }
  };
