import { realpathSync } from 'node:fs';
import type {
  RequestPermissionRequest,
  RequestPermissionResponse,
  SessionUpdate,
  ToolCallUpdate,
} from '@agentclientprotocol/sdk';
import { type RateLimitInfo, readRateLimit } from '../../hosts/claude-code.ts';
import { isGranted } from '../permissions.ts';
import type { HostReport } from '../report.ts';
import type { TurnRequest } from '../types.ts';
import { describeRequest, requestOf } from './request.ts';

/** Follows an ACP session's updates, and answers its permission requests. */
export class SessionReader {
  /** The tool calls under way. A permission request may give only what has changed in one. */
  private readonly calls = new Map<string, ToolCallUpdate>();
  /** The last piece of the message that the agent is sending. */
  lastChunk?: string;
  /** Until then, updates only repeat an earlier conversation. */
  isPrompted = false;
  private messageId?: string | null;
  private readonly turn: TurnRequest;
  private readonly report: HostReport;
  private readonly log: (line: string) => void;

  constructor(turn: TurnRequest, report: HostReport, log: (line: string) => void) {
    this.turn = turn;
    this.report = report;
    this.log = log;
  }

  read(update: SessionUpdate) {
    const { report } = this;
    if (!this.isPrompted) return;
    if (update.sessionUpdate === 'agent_message_chunk' && update.content.type === 'text') {
      if (update.messageId !== this.messageId) this.endMessage();
      this.messageId = update.messageId;
      this.lastChunk = update.content.text;
      report.messagePart(update.content.text);
    } else if (update.sessionUpdate === 'agent_thought_chunk') {
      report.working();
    } else if (update.sessionUpdate === 'tool_call' || update.sessionUpdate === 'tool_call_update') {
      const call = this.updated(update);
      this.endMessage();
      if (update.title) {
        report.toolCall(update.title);
        this.log(`Tool: ${update.title}`);
      }
      if (call.status === 'completed' || call.status === 'failed') this.calls.delete(call.toolCallId);
    } else if (update.sessionUpdate === 'usage_update') {
      // An agent gives a cost of zero for a model whose price it does not know.
      if (update.cost?.currency === 'USD' && update.cost.amount)
        report.bill({ cost_usd: update.cost.amount }, 'session');
      const rateLimit = update._meta?.['_claude/rateLimit'];
      if (rateLimit) readRateLimit(rateLimit as RateLimitInfo, report);
    }
  }

  /** A message is logged only once it is whole, since a secret that is split between two pieces would not be masked. */
  endMessage() {
    if (this.lastChunk !== undefined && this.report.lastMessage) this.log(this.report.lastMessage);
    this.lastChunk = undefined;
    this.report.endMessage();
  }

  answer({ toolCall, options }: RequestPermissionRequest): RequestPermissionResponse {
    const { turn, report } = this;
    if (turn.signal?.aborted) return { outcome: { outcome: 'cancelled' } };
    const call = this.updated(toolCall);
    const request = requestOf(call);
    // A host may name a folder by its real path, as with /tmp on macOS.
    const writableFolders = [turn.cwd, ...turn.writableFolders].flatMap((folder) => [folder, realpathSync(folder)]);
    const granted = isGranted(request, { ...turn, writableFolders });
    // An "always" would be saved in the user's settings, so it is never chosen.
    const option = options.find(({ kind }) => kind === (granted ? 'allow_once' : 'reject_once'));
    if (!granted || !option) {
      report.deny(describeRequest(request, call));
      this.log(`Refused: ${describeRequest(request, call)}`);
    }
    return { outcome: option ? { outcome: 'selected', optionId: option.optionId } : { outcome: 'cancelled' } };
  }

  private updated(update: ToolCallUpdate): ToolCallUpdate {
    const changes = Object.fromEntries(Object.entries(update).filter(([, value]) => value != null));
    const call = { ...this.calls.get(update.toolCallId), ...changes, toolCallId: update.toolCallId };
    this.calls.set(update.toolCallId, call);
    return call;
  }
}
