import type { Preset } from '../preset.ts';
import type { McpServer } from '../turn.ts';

interface CodexEvent {
  type: string;
  item?: {
    type: string;
    text?: string;
    command?: string;
    status?: string;
    tool?: string;
    changes?: { path: string }[];
  };
  usage?: { input_tokens?: number; output_tokens?: number };
  error?: { message?: string };
}

/** How Codex is to treat our MCP server. */
export const CODEX_SERVER_SETTINGS = {
  default_tools_approval_mode: 'approve',
  // The default minute is too short for `turn_finish`, which runs the checks.
  tool_timeout_sec: 3600,
};

/** `--config` takes TOML values. For text, numbers and lists of them, JSON is valid TOML. */
function serverFlags({ env, ...server }: McpServer): string[] {
  const variables = Object.entries(env).map(([name, value]) => [`env.${name}`, value]);
  // Unless a server is required, a busy machine's Codex calls the model before it has the server's tools.
  const awaited = { required: true, startup_timeout_sec: 60 };
  const settings = [...Object.entries({ ...server, ...CODEX_SERVER_SETTINGS, ...awaited }), ...variables];
  return settings.flatMap(([key, value]) => ['--config', `mcp_servers.loopx.${key}=${JSON.stringify(value)}`]);
}

/** Codex may run any command, inside a sandbox that has no network and a read-only `.git`. */
export const codexPreset: Preset = {
  name: 'codex',
  surface: 'codex-cli-tui',
  program: 'codex',
  keyVariables: ['CODEX_API_KEY', 'OPENAI_API_KEY'],
  reportsCost: false,
  command: ({ writableFolders, mcpServer }) => ({
    argv: [
      ...['codex', 'exec', '--json', '--sandbox', 'workspace-write'],
      ...writableFolders.flatMap((folder) => ['--add-dir', folder]),
      ...(mcpServer ? serverFlags(mcpServer) : []),
      '-',
    ],
    packet: 'stdin',
  }),
  readEvent({ type, item, usage, error }: CodexEvent, report) {
    if (type === 'turn.failed') report.finish({ message: error?.message });
    if (type === 'turn.completed') {
      report.bill({ input_tokens: usage?.input_tokens, output_tokens: usage?.output_tokens });
      report.finish();
    }
    const subject = item?.command ?? item?.tool ?? item?.changes?.map(({ path }) => path).join(', ');
    if (type === 'item.started' && subject) report.toolCall(subject);
    if (type === 'item.completed' && item?.type === 'agent_message') report.message(item.text);
    if (item?.status === 'declined' && subject) report.deny(subject);
  },
};
