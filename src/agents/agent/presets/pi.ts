import { PROVIDER_KEYS, type Preset } from '../preset.ts';
import { describeTool, total } from '../report.ts';

interface PiEvent {
  type: string;
  toolName?: string;
  args?: Record<string, unknown>;
  message?: {
    role: string;
    content: { text?: string }[];
    usage?: { input?: number; output?: number; cacheRead?: number; cacheWrite?: number; cost?: { total?: number } };
    stopReason?: string;
    errorMessage?: string;
  };
}

/** Pi asks for no permissions: it may run any command and write anywhere. */
export const piPreset: Preset = {
  name: 'pi',
  surface: 'pi',
  program: 'pi',
  keyVariables: PROVIDER_KEYS,
  reportsCost: true,
  command: () => ({ argv: ['pi', '--print', '--mode', 'json'], packet: 'stdin' }),
  readEvent({ type, toolName, args, message }: PiEvent, report) {
    if (type === 'tool_execution_start') report.toolCall(describeTool(toolName, args));
    if (type === 'agent_settled') report.finish();
    if (type !== 'message_end' || message?.role !== 'assistant') return;
    const { input, output, cacheRead, cacheWrite, cost } = message.usage ?? {};
    const input_tokens = total(input, cacheRead, cacheWrite);
    // A call that failed has zeros throughout, which say nothing about the model's price.
    if (input_tokens || output) report.bill({ cost_usd: cost?.total, input_tokens, output_tokens: output });
    report.working();
    report.message(message.content.map(({ text }) => text ?? '').join(''));
    if (message.stopReason === 'error' || message.stopReason === 'aborted') {
      report.failure = { message: message.errorMessage };
    }
  },
};
