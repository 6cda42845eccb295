import type { HostNeeds } from '../../exec/policy.ts';
import { MCP_SERVER } from '../chat/scripts.ts';
import { DESCRIPTION, file, SKILL, skillFile } from '../chat/skill.ts';
import type { Piece } from '../chat/types.ts';
import type { Host } from '../host.ts';
import { cloudKeysFor, valuesIn } from '../model-keys.ts';
import type { HostPreset } from '../preset.ts';
import { google } from '../providers.ts';
import { allowedPrefixes } from '../turn/permissions.ts';
import { describeTool, type HostReport, total } from '../turn/report.ts';
import type { Access } from '../turn/types.ts';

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

const OWN_FILES = [
  ...['settings.json', 'google_accounts.json', 'gemini-credentials.json', 'trustedFolders.json', 'installation_id'],
  ...['.env', 'GEMINI.md', 'agents', 'commands', 'extensions', 'policies', 'skills'],
];

const needs: HostNeeds = {
  name: 'gemini',
  modelHosts: google,
  unneededHosts: ['play.googleapis.com', 'www.googleapis.com'],
  variables: /^(GEMINI|CODE_ASSIST|GOOGLE_(API_KEY$|GENAI|GEMINI|VERTEX))/,
  keys: ({ env, textOf }) => [
    ...(env.GOOGLE_GENAI_USE_GCA ? ['GOOGLE_CLOUD_ACCESS_TOKEN'] : []),
    ...cloudKeysFor(
      env.GOOGLE_GENAI_USE_VERTEXAI === 'true' ? 'vertex' : undefined,
      textOf('.gemini/.env')?.match(/USE_VERTEXAI\W+true/)?.[0],
      valuesIn(textOf('.gemini/settings.json'), /selected(?:Auth)?Type/),
    ),
  ],
  settings: [...OWN_FILES.map((name) => `.gemini/${name}`), '.agents/skills'],
  logins: ['.gemini/oauth_creds.json'],
  usesKeychain: true,
  sessions: ['.gemini/tmp/'],
  moved: [['.gemini', 'GEMINI_CLI_HOME', '.gemini']],
};

const preset: HostPreset = {
  name: 'gemini',
  keyVariables: ['GEMINI_API_KEY', 'GOOGLE_API_KEY', 'GOOGLE_APPLICATION_CREDENTIALS'],
  reportsCost: false,
  needs,
  // With this one set, it passes its commands only a short list of variables: neither ours nor the project's.
  variablesFor: () => ({ GITHUB_SHA: undefined }),
  confinedEnv: { GEMINI_SANDBOX: 'false' },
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
  modelFlag: '--model',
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

/** A custom command is a TOML file, and a JSON string is a valid TOML string. */
const COMMAND = `description = ${JSON.stringify(DESCRIPTION)}
prompt = ${JSON.stringify(`${SKILL}\nThe user's request, if any: {{args}}\n`)}
`;

const server: Piece = {
  format: 'json',
  path: '.gemini/settings.json',
  userPath: '.gemini/settings.json',
  at: ['mcpServers', 'loopx'],
  // The default ten minutes may be too short for `turn_finish`, which runs the checks.
  value: { ...MCP_SERVER, trust: true, timeout: 3600_000 },
};

export default {
  id: 'gemini-cli',
  name: 'Gemini CLI',
  tested: { against: 'real', detail: 'Gemini CLI 0.72.0' },
  // 0.39.1 is the first with `--skip-trust`.
  program: { command: 'gemini', oldest: '0.39.1', install: 'npm install -g @google/gemini-cli' },
  marks: { anyOf: [{ set: ['GEMINI_CLI'] }] },
  limitMessages: [
    /you have exhausted your (?:daily quota|capacity)/,
    /error when talking to gemini api.{0,300}QuotaError/,
  ],
  preset,
  chat: {
    entry: '/loopx',
    keptGoingBy: 'turn loop',
    abilities: { wake: false, push: false, read_back: true },
    parts: () => ({
      base: {
        pieces: [skillFile(), file('.gemini/commands/loopx.toml', COMMAND), server],
        notes: ['Start `gemini`, trust this folder, and type /loopx.'],
      },
    }),
  },
} satisfies Host;
