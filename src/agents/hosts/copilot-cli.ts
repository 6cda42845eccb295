import type { HostNeeds } from '../../exec/policy.ts';
import { MCP_SERVER } from '../chat/scripts.ts';
import { skillFile } from '../chat/skill.ts';
import type { Piece } from '../chat/types.ts';
import type { Host } from '../host.ts';
import type { HostPreset } from '../preset.ts';
import { COPILOT } from '../providers.ts';
import { allowedPrefixes, FILE_PROGRAMS } from '../turn/permissions.ts';
import { describeTool } from '../turn/report.ts';

interface CopilotEvent {
  type: string;
  sessionId?: string;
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

const needs: HostNeeds = {
  name: 'copilot',
  modelHosts: () => COPILOT,
  variables: /^COPILOT_/,
  settings: ['config.json', 'settings.json', '*.md', 'agents', 'skills'].map((name) => `.copilot/${name}`),
  logins: [],
  usesKeychain: true,
  sessions: ['.copilot/session-state/'],
  moved: [['.copilot', 'COPILOT_HOME']],
};

const preset: HostPreset = {
  name: 'copilot',
  keyVariables: ['COPILOT_GITHUB_TOKEN', 'COPILOT_PROVIDER_API_KEY', 'COPILOT_PROVIDER_BEARER_TOKEN'],
  // Copilot CLI bills in requests and credits, and its events give neither dollars nor tokens.
  reportsCost: false,
  needs,
  confinedEnv: { COPILOT_AUTO_UPDATE: 'false' },
  command({ writableFolders, mcpServer, isConfined, ...commands }) {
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
        ...(isConfined ? ['--allow-all'] : tools.map((tool) => `--allow-tool=${tool}`)),
      ],
      packet: 'stdin',
    };
  },
  continuing: (argv, conversation) => [...argv, `--resume=${conversation}`],
  modelFlag: '--model',
  readEvent({ type, sessionId, exitCode, data = {} }: CopilotEvent, report) {
    if (type === 'result' && sessionId) report.conversation = sessionId;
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

const server: Piece = {
  format: 'json',
  path: '.github/mcp.json',
  userPath: '.copilot/mcp-config.json',
  at: ['mcpServers', 'loopx'],
  // Copilot CLI leaves no mark in a server's environment. `turn_finish` runs the checks, so it may take long.
  value: { ...MCP_SERVER, env: { LOOPX_HOST_SURFACE: 'copilot-cli' }, tools: ['*'], timeout: 3600_000 },
};

export default {
  id: 'copilot-cli',
  name: 'Copilot CLI',
  tested: { against: 'real', detail: 'Copilot CLI 1.0.102' },
  program: { command: 'copilot', oldest: '1.0.0', install: 'npm install -g @github/copilot' },
  marks: { anyOf: [{ set: ['COPILOT_CLI'] }], thread: 'COPILOT_AGENT_SESSION_ID' },
  preset,
  chat: {
    entry: '/loopx',
    keptGoingBy: 'turn loop',
    abilities: { wake: false, push: false, read_back: true },
    parts: () => ({
      base: { pieces: [skillFile(), server], notes: ['Start `copilot`, trust this folder, and type /loopx.'] },
    }),
  },
} satisfies Host;
