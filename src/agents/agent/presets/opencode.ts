import { isLimitError } from '../limit.ts';
import { PROVIDER_KEYS, type Preset } from '../preset.ts';
import { describeTool, total } from '../report.ts';

interface OpencodeEvent {
  type: string;
  sessionID?: string;
  part?: {
    id?: string;
    text?: string;
    tool?: string;
    state?: { input?: Record<string, unknown>; error?: string };
    reason?: string;
    cost?: number;
    tokens?: { input?: number; output?: number; reasoning?: number; cache?: { read?: number; write?: number } };
  };
  /** Version 1 has the details under `data`. */
  error?: {
    message?: string;
    status?: number;
    retryAfterMs?: number;
    data?: { message?: string; statusCode?: number };
  };
}

/** OpenCode may run any command, unless the user's own settings say otherwise. */
export const opencodePreset: Preset = {
  name: 'opencode',
  surface: 'opencode',
  program: 'opencode',
  keyVariables: PROVIDER_KEYS,
  reportsCost: true,
  command({ writableFolders }) {
    // Other folders are denied outright, since a question that nobody answers would end the run.
    const folders = [['*', 'deny'], ...writableFolders.map((folder) => [`${folder}/*`, 'allow'])];
    return {
      argv: ['opencode', 'run', '--format', 'json', '--thinking'],
      packet: 'stdin',
      env: { OPENCODE_PERMISSION: JSON.stringify({ external_directory: Object.fromEntries(folders) }) },
    };
  },
  // At a usage limit version 1 sleeps until the reset, and says so only in its log.
  env: { OPENCODE_PRINT_LOGS: '1', OPENCODE_LOG_LEVEL: 'ERROR' },
  readErrorLine(line, report) {
    const error = /^timestamp=\S+ level=ERROR .* small=false .*error\.error="(?:\w+: )?(.*)"/.exec(
      line.slice(0, 4000),
    )?.[1];
    if (error && isLimitError(error)) report.waitAtLimit(error);
  },
  readEvent({ type, sessionID, part = {}, error }: OpencodeEvent, report) {
    if (!sessionID) return;
    if (type === 'step_start' || type === 'reasoning') report.working();
    if (type === 'text') report.message(part.text);
    if (type === 'tool_use') {
      const call = describeTool(part.tool, part.state?.input);
      report.toolCall(call);
      if (/^The user (rejected|has specified a rule)|^Permission denied: /.test(part.state?.error ?? ''))
        report.deny(call);
    }
    if (type === 'step_finish') {
      const { input, output, reasoning, cache } = part.tokens ?? {};
      const input_tokens = total(input, cache?.read, cache?.write);
      report.bill({ cost_usd: part.cost, input_tokens, output_tokens: total(output, reasoning) }, part.id);
      if (part.reason === 'stop') report.finish();
    }
    if (type === 'error' && error) {
      report.finish({
        message: error.message ?? error.data?.message,
        isLimit: (error.status ?? error.data?.statusCode) === 429,
      });
      if (error.retryAfterMs) report.limitResetsAt = Date.now() + error.retryAfterMs;
    }
  },
};

/** Version 2 prints the same events. */
export const opencode2Preset: Preset = {
  name: 'opencode2',
  surface: 'opencode2',
  program: 'opencode2',
  keyVariables: PROVIDER_KEYS,
  reportsCost: true,
  command: (access) => ({
    ...opencodePreset.command(access),
    argv: ['opencode2', 'run', '--standalone', '--format', 'json', '--thinking'],
  }),
  readEvent: opencodePreset.readEvent,
};
