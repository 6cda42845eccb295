import { allowedPrefixes } from '../permissions.ts';
import type { Preset } from '../preset.ts';
import { describeTool, type HostReport, total } from '../report.ts';
import type { Access } from '../turn.ts';

interface GeminiEvent {
  type?: string;
  role?: string;
  content?: string;
  delta?: boolean;
  tool_id?: string;
  tool_name?: string;
  parameters?: Record<string, unknown>;
  status?: string;
  error?: { type?: string; message?: string };
  response?: string;
  stats?: {
    input_tokens?: number;
    total_tokens?: number;
    models?: Record<string, { tokens?: { prompt: number; total: number } }>;
  };
}

/** Gemini's count of output leaves out thinking, so the output is taken from the total. */
function bill(input: number | undefined, all: number | undefined, report: HostReport) {
  if (input !== undefined && all !== undefined) report.bill({ input_tokens: input, output_tokens: all - input });
}

const folderFlags = ({ writableFolders }: Access) =>
  writableFolders.flatMap((folder) => ['--include-directories', folder]);

export const geminiPreset: Preset = {
  name: 'gemini',
  surface: 'gemini-cli',
  program: 'gemini',
  keyVariables: ['GEMINI_API_KEY', 'GOOGLE_API_KEY', 'GOOGLE_APPLICATION_CREDENTIALS'],
  reportsCost: false,
  command: (access) => ({
    argv: [
      // In a folder that nobody has trusted, such as a new work tree, Gemini CLI would not start.
      ...['gemini', '--output-format', 'stream-json', '--skip-trust', '--approval-mode', 'auto_edit'],
      ...folderFlags(access),
      '--allowed-tools',
      [
        'activate_skill',
        'mcp_loopx_*',
        ...allowedPrefixes(access).map((prefix) => `run_shell_command(${prefix})`),
      ].join(','),
    ],
    packet: 'stdin',
  }),
  // With no client to ask, Gemini CLI refuses every edit of a build file such as package.json, and every redirection.
  acp: ['gemini', '--acp', '--skip-trust'],
  acpFlags: folderFlags,
  readEvent(event: GeminiEvent, report) {
    const { type, tool_id, stats, error } = event;
    if (type === 'message' && event.role === 'assistant' && event.delta) report.messagePart(event.content ?? '');
    if (type === 'tool_use' && tool_id) report.toolCall(describeTool(event.tool_name, event.parameters), tool_id);
    if (type === 'tool_result' && error?.type === 'policy_violation') report.denyToolCall(tool_id);
    if (type === 'result' && stats) {
      bill(stats.input_tokens, stats.total_tokens, report);
      report.finish(event.status === 'success' ? undefined : { message: error?.message });
    }
    // `--output-format json` prints this one object.
    if (!type && stats?.models) {
      const counts = Object.values(stats.models).map(({ tokens }) => tokens);
      bill(total(...counts.map((each) => each?.prompt)), total(...counts.map((each) => each?.total)), report);
      report.message(event.response);
      report.finish(error && { message: error.message });
    }
  },
};
