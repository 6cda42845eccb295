/** Runs one turn over the Agent Client Protocol. */
import { Readable, Writable } from 'node:stream';
import { type ClientContext, client, ndJsonStream, PROTOCOL_VERSION, RequestError } from '@agentclientprotocol/sdk';
import { messageOf } from '../../../core/errors.ts';
import { clip } from '../../../core/text.ts';
import type { CommandExit } from '../../../exec/command.ts';
import { continuedPrompt } from '../continued-prompt.ts';
import { limitLineIn } from '../limit.ts';
import { type HostFailure, type HostReport, total } from '../report.ts';
import type { TurnRequest } from '../types.ts';
import { openSession } from './open-session.ts';
import { SessionReader } from './session.ts';

/** How long an agent has to answer `session/cancel` before its process is ended. */
const CANCEL_MS = 3000;

/** Leaves room in a turn's summary for the answer to a further question. */
const LONGEST_FIRST_MESSAGE = 6000;

/** In this mode an agent asks us. Claude starts in another, in which a model decides. */
const ASKING_MODE = 'default';

/** In any other mode Codex starts a sandbox of its own, which cannot run inside ours. */
const MODES_WITHOUT_SANDBOX = ['agent-full-access', 'full-access'];

const STOP_REASONS: Record<string, string> = {
  max_tokens: 'The model reached its limit of output tokens.',
  max_turn_requests: 'The agent reached its limit of model calls or cost for one turn.',
  refusal: 'The model refused the request.',
  cancelled: 'The agent cancelled the turn.',
};

/** Not yet a stable part of the protocol, though most agents send it. */
type TokenCounts = Record<`${'input' | 'output' | 'total' | 'thought'}Tokens`, number | undefined>;

function failureOf(error: unknown): HostFailure {
  if (!(error instanceof RequestError)) return { message: messageOf(error) };
  const { message, details, errorKind } = (error.data ?? {}) as Record<string, unknown>;
  const text = [message, details].find((each) => typeof each === 'string') ?? error.message;
  return { message: text.replace(/^Internal error: /, ''), isLimit: error.code === 429 || errorKind === 'rate_limit' };
}

export interface AcpClient {
  /** Aborts once the turn was interrupted and the agent has had its time to stop. */
  cancelled: AbortSignal;
  talk(streams: { input: Writable; output: Readable; log(line: string): void }, onUpdate?: () => void): Promise<void>;
  /** How the turn ended, given how the agent's process did. */
  judge(exit: CommandExit): CommandExit;
  close(): void;
}

export function acpClient(turn: TurnRequest, report: HostReport): AcpClient {
  const { signal, maxCostUsd } = turn;
  const cancelled = new AbortController();
  let sendCancel: (() => void) | undefined;
  let cancelTimer: NodeJS.Timeout | undefined;
  let answered = false;

  function cancel() {
    if (!sendCancel) return cancelled.abort();
    sendCancel();
    cancelTimer = setTimeout(() => cancelled.abort(), CANCEL_MS);
  }
  if (signal?.aborted) cancel();
  signal?.addEventListener('abort', cancel);

  /** Opens a session and sends the prompt. Returns why the turn failed, if it did. */
  async function prompt(agent: ClientContext, session: SessionReader): Promise<HostFailure | undefined> {
    const about = await agent.request('initialize', {
      protocolVersion: PROTOCOL_VERSION,
      clientInfo: { name: 'loopx', version: '1' },
    });
    const { protocolVersion, agentInfo } = about;
    if (protocolVersion !== PROTOCOL_VERSION) {
      throw new Error(`The agent speaks version ${protocolVersion} of ACP, and loopx version ${PROTOCOL_VERSION}.`);
    }
    const { sessionId, modes, continues } = await openSession(agent, about, turn);
    report.conversation = sessionId;
    // The protocol gives the cost of the whole session, and the tokens of each prompt.
    report.countedEarlier = { cost_usd: continues?.usage.cost_usd };
    const modeId = [...(turn.isConfined ? MODES_WITHOUT_SANDBOX : []), ASKING_MODE].find((wanted) =>
      modes?.availableModes.some(({ id }) => id === wanted),
    );
    if (modeId && modeId !== modes?.currentModeId) await agent.request('session/set_mode', { sessionId, modeId });
    sendCancel = () => void agent.notify('session/cancel', { sessionId }).catch(() => undefined);
    const say = (text: string) => send(agent, session, { sessionId, agentName: agentInfo?.name }, text);
    session.isPrompted = true;
    const failure = await say(continues ? continuedPrompt(turn, continues) : turn.prompt);
    session.endMessage();
    const said = report.lastMessage ?? '';
    const question = !failure && !signal?.aborted && !limitLineIn(report.finalLines) && turn.followUp?.(said);
    if (!question) return failure;
    report.lastMessage = undefined;
    // The turn's work stands, whatever becomes of the question.
    const isAnswered = await say(question).then(
      (failed) => !failed,
      () => false,
    );
    session.endMessage();
    report.lastMessage = [clip(said, LONGEST_FIRST_MESSAGE), isAnswered && report.lastMessage]
      .filter(Boolean)
      .join('\n');
    return undefined;
  }

  /** Sends one prompt, and waits until the agent has stopped. */
  async function send(
    agent: ClientContext,
    session: SessionReader,
    { sessionId, agentName }: { sessionId: string; agentName?: string },
    text: string,
  ): Promise<HostFailure | undefined> {
    const response = await agent.request('session/prompt', { sessionId, prompt: [{ type: 'text', text }] });
    const { usage } = response as { usage?: TokenCounts };
    // OpenCode counts only its last model call here.
    if (usage && agentName !== 'OpenCode') {
      const output_tokens = total(usage.outputTokens, usage.thoughtTokens);
      // Agents differ on whether `inputTokens` includes the cached ones; the total always does.
      const input_tokens = usage.totalTokens ? usage.totalTokens - (output_tokens ?? 0) : usage.inputTokens;
      report.bill({ input_tokens, output_tokens });
    }
    if (response.stopReason !== 'end_turn')
      return { message: STOP_REASONS[response.stopReason] ?? response.stopReason };
    // Copilot CLI sends a failed model call as a last message, and ends the turn as usual.
    const hasFailed = agentName === 'Copilot' && session.lastChunk?.startsWith('Error: ');
    return hasFailed ? { message: session.lastChunk } : undefined;
  }

  return {
    cancelled: cancelled.signal,

    async talk({ input, output, log }, onUpdate) {
      const session = new SessionReader(turn, report, log);
      const app = client({ name: 'loopx' })
        .onRequest('session/request_permission', ({ params }) => session.answer(params))
        .onNotification('session/update', ({ params }) => {
          session.read(params.update);
          onUpdate?.();
        });
      const stream = ndJsonStream(Writable.toWeb(input), Readable.toWeb(output) as ReadableStream<Uint8Array>);
      try {
        report.failure = await app.connectWith(stream, (agent) => prompt(agent, session));
        answered = true;
      } catch (error) {
        // Where the agent has gone, its exit code and last lines say more than a closed connection does.
        answered = error instanceof RequestError || !(output.readableEnded || output.destroyed || input.destroyed);
        if (answered) report.failure = failureOf(error);
      }
      session.endMessage();
      if (!report.failure) return;
      log(`Failed: ${report.failure.message}`);
      if (report.limitResetsAt) report.failure.isLimit = true;
      report.failure.reachedMaxCost = maxCostUsd !== undefined && (report.usage.cost_usd ?? 0) >= maxCostUsd;
    },

    judge(exit) {
      if (signal?.aborted) return { ok: false, how: 'was interrupted', stopped: 'abort' };
      if (report.state === 'waiting' && report.failure) return { ok: false, how: 'reported a failure' };
      if (exit.stopped || exit.unstarted) return exit;
      if (answered) return report.failure ? { ok: false, how: 'reported a failure' } : { ok: true, how: 'finished' };
      const how = exit.code === undefined ? 'closed its output' : `exited with ${exit.code}`;
      return { ok: false, code: exit.code, how: `${how} before it had answered over ACP` };
    },

    close() {
      signal?.removeEventListener('abort', cancel);
      clearTimeout(cancelTimer);
    },
  };
}
