import { allowedPrefixes, FILE_PROGRAMS } from '../permissions.ts';
import type { Preset } from '../preset.ts';
import { describeTool } from '../report.ts';

interface CopilotEvent {
  type: string;
  exitCode?: number;
  data?: {
    content?: string;
    toolCallId?: string;
    toolName?: string;
    arguments?: Record<string, unknown>;
    error?: { code?: string };
    errorType?: string;
    message?: string;
  };
}

/** Copilot CLI bills in requests and credits, and its events give neither dollars nor tokens. */
/**
 * Copilot CLI knows a command by its program, and only for some programs, such as git, by a subcommand too. So each
 * start of an allowed command gets a rule. It allows other arguments only where Copilot CLI cannot tell them apart.
 */
function shellRules(prefix: string): string[] {
  const words = prefix.replace(/^(\w+=\S* ?)+/, '').match(/\S+/g) ?? [];
  return words.map(
    (_, index) => `shell(${words.slice(0, index + 1).join(' ')}${index === words.length - 1 ? ':*' : ''})`,
  );
}

export const copilotPreset: Preset = {
  name: 'copilot',
  surface: 'copilot-cli',
  program: 'copilot',
  keyVariables: ['COPILOT_GITHUB_TOKEN', 'COPILOT_PROVIDER_API_KEY', 'COPILOT_PROVIDER_BEARER_TOKEN'],
  reportsCost: false,
  command({ writableFolders, mcpServer, ...commands }) {
    const servers = mcpServer && { mcpServers: { loopx: { ...mcpServer, tools: ['*'], timeout: 3600_000 } } };
    // Copilot CLI itself refuses a command that names a path outside its folders.
    const prefixes = [...allowedPrefixes(commands), ...FILE_PROGRAMS];
    const tools = ['write', 'loopx', ...new Set(prefixes.flatMap(shellRules))];
    return {
      argv: [
        // The built-in MCP servers would let the agent act on GitHub as the user.
        ...['copilot', '--output-format', 'json', '--no-ask-user', '--disable-builtin-mcps'],
        ...writableFolders.flatMap((folder) => ['--add-dir', folder]),
        ...(servers ? ['--additional-mcp-config', JSON.stringify(servers)] : []),
        ...tools.map((tool) => `--allow-tool=${tool}`),
      ],
      packet: 'stdin',
    };
  },
  readEvent({ type, exitCode, data = {} }: CopilotEvent, report) {
    if (type === 'assistant.message') report.message(data.content);
    if (type === 'tool.execution_start') report.toolCall(describeTool(data.toolName, data.arguments), data.toolCallId);
    if (type === 'tool.execution_complete' && data.error?.code === 'denied') report.denyToolCall(data.toolCallId);
    if (type === 'session.error') {
      report.failure = {
        message: data.message,
        isLimit: data.errorType === 'rate_limit' || data.errorType === 'quota',
      };
    }
    if (type === 'result' && exitCode !== undefined) report.finish(exitCode ? (report.failure ?? {}) : undefined);
  },
};
