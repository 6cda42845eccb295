import { jsonIn } from '../../core/shape.ts';
import type { HostNeeds, HostSetting } from '../../exec/policy.ts';
import type { Env } from '../../system/env.ts';
import { MCP_SERVER, packetHook } from '../chat/scripts.ts';
import { file, skillFile } from '../chat/skill.ts';
import type { Host } from '../host.ts';
import { cloudKeysFor, namesIn, valuesIn } from '../model-keys.ts';
import type { HostPreset } from '../preset.ts';
import { ANTHROPIC, bedrock, google } from '../providers.ts';
import { allowedPrefixes } from '../turn/permissions.ts';
import { describeTool, type HostReport, total } from '../turn/report.ts';

export interface RateLimitInfo {
  status?: string;
  /** In seconds. */
  resetsAt?: number;
  /** The user pays for use past the limit, so work goes on. */
  isUsingOverage?: boolean;
}

type ToolInput = Record<string, unknown>;

interface ClaudeEvent {
  type: string;
  session_id?: string;
  model?: string;
  /** Set on the messages of a subagent. */
  parent_tool_use_id?: string | null;
  message?: { content: { type: string; text?: string; name?: string; input?: ToolInput }[] };
  rate_limit_info?: RateLimitInfo;
  subtype?: string;
  is_error?: boolean;
  api_error_status?: number;
  result?: string;
  errors?: string[];
  total_cost_usd?: number;
  modelUsage?: Record<string, Record<string, number>>;
  permission_denials?: { tool_name: string; tool_input?: ToolInput }[];
}

/** Claude Code says how its limits stand only to a subscriber. */
export function readRateLimit({ status, resetsAt, isUsingOverage }: RateLimitInfo, report: HostReport) {
  report.isOnSubscription = report.isOnSubscription !== false && !isUsingOverage;
  report.limitResetsAt = status === 'rejected' && !isUsingOverage && resetsAt ? resetsAt * 1000 : undefined;
}

function readResult(event: ClaudeEvent, report: HostReport) {
  const models = Object.values(event.modelUsage ?? {});
  const tokens = (...kinds: string[]) => total(...models.flatMap((model) => kinds.map((kind) => model[kind])));
  const input_tokens = tokens('inputTokens', 'cacheReadInputTokens', 'cacheCreationInputTokens');
  report.bill(
    { cost_usd: event.total_cost_usd, input_tokens, output_tokens: tokens('outputTokens') },
    event.session_id,
  );
  for (const { tool_name, tool_input } of event.permission_denials ?? [])
    report.deny(describeTool(tool_name, tool_input));
  if (!event.is_error && event.subtype === 'success') {
    report.message(event.result);
    return report.finish();
  }
  report.finish({
    message: event.result || event.errors?.join('\n') || event.subtype,
    isLimit: event.api_error_status === 429,
    reachedMaxCost: event.subtype === 'error_max_budget_usd',
  });
}

const OWN_FILES = 'settings.json CLAUDE.md agents commands hooks output-styles plugins rules skills'.split(' ');

const SETTINGS = '.claude/settings.json';

/** The user's variables, with those that their settings give to Claude Code. */
const withSettings = (env: Env, textOf: HostSetting['textOf']): Env => ({
  ...env,
  ...(jsonIn(textOf(SETTINGS)?.trim() ?? '') as { env?: Env } | undefined)?.env,
});

/** The switches that are on, such as CLAUDE_CODE_USE_BEDROCK. */
const switchesIn = (env: Env) =>
  Object.keys(env).filter(
    (name) => name.startsWith('CLAUDE_CODE_USE_') && !/^(|0|false|no|off)$/i.test(env[name] ?? ''),
  );

const needs: HostNeeds = {
  name: 'claude',
  modelHosts(given, textOf) {
    const env = withSettings(given, textOf);
    const switches = switchesIn(env);
    return [
      ...ANTHROPIC,
      ...(switches.includes('CLAUDE_CODE_USE_BEDROCK') ? bedrock(env) : []),
      ...(switches.includes('CLAUDE_CODE_USE_VERTEX') ? google(env) : []),
    ];
  },
  keys: ({ env, textOf }) => [
    ...cloudKeysFor(...switchesIn(withSettings(env, textOf))),
    ...namesIn(valuesIn(textOf(SETTINGS), /apiKeyHelper/)),
  ],
  // Through mcp-proxy.anthropic.com an agent would act on the user's mail, calendar and other connected services.
  unneededHosts: ['*.anthropic.com', '*.claude.ai', '*.datadoghq.com', '*.sentry.io', '*.growthbook.io'],
  variables: /^(ANTHROPIC|CLAUDE_CODE)_/,
  settings: ['.claude.json', ...OWN_FILES.map((name) => `.claude/${name}`)],
  // These hold the user's other projects, and their MCP servers with the keys for them.
  leftOut: { '.claude.json': ['projects', 'mcpServers'] },
  logins: ['.claude/.credentials.json'],
  usesKeychain: true,
  sessions: ['.claude/projects/'],
  moved: [
    ['.claude', 'CLAUDE_CONFIG_DIR'],
    ['.claude.json', 'CLAUDE_CONFIG_DIR', '.claude.json'],
  ],
};

const ALLOWING_ALL = ['--permission-mode', 'bypassPermissions', '--settings', '{"sandbox":{"enabled":false}}'];

const preset: HostPreset = {
  name: 'claude',
  keyVariables: ['ANTHROPIC_API_KEY', 'ANTHROPIC_AUTH_TOKEN', 'CLAUDE_CODE_OAUTH_TOKEN', 'AWS_BEARER_TOKEN_BEDROCK'],
  reportsCost: true,
  whoPays(env) {
    const key = ['ANTHROPIC_AUTH_TOKEN', 'ANTHROPIC_API_KEY'].find((name) => env[name]);
    if (!key || !env.CLAUDE_CODE_OAUTH_TOKEN) return undefined;
    return `Both ${key} and CLAUDE_CODE_OAUTH_TOKEN are set. Claude Code takes ${key}, so you pay for each token. To use your subscription, unset ${key}.`;
  },
  needs,
  // Without the first, Claude Code does not allow every command to root, who is the usual user of a container.
  confinedEnv: { IS_SANDBOX: '1', DISABLE_AUTOUPDATER: '1' },
  loginProbe: ['auth', 'status'],
  adapter: 'claude-agent-acp',
  command: ({ writableFolders, mcpServer, maxCostUsd, isConfined, ...commands }) => ({
    argv: [
      ...['claude', '--print', '--output-format', 'stream-json', '--verbose', '--include-partial-messages'],
      ...writableFolders.flatMap((folder) => ['--add-dir', folder]),
      ...(mcpServer ? ['--mcp-config', JSON.stringify({ mcpServers: { loopx: mcpServer } })] : []),
      ...(maxCostUsd === undefined ? [] : ['--max-budget-usd', String(maxCostUsd)]),
      ...(isConfined ? ALLOWING_ALL : ['--permission-mode', 'acceptEdits']),
      '--allowedTools',
      ['mcp__loopx', ...allowedPrefixes(commands).map((prefix) => `Bash(${prefix} *)`)].join(','),
    ],
    packet: 'stdin',
  }),
  continuing: (argv, conversation) => [...argv, '--resume', conversation],
  continuesInOtherFolder: true,
  modelFlag: '--model',
  reportsWholeConversation: true,
  readEvent(event: ClaudeEvent, report) {
    if (!event.session_id) return;
    report.conversation = event.session_id;
    if (event.subtype === 'init') report.model = event.model;
    if (event.type === 'result') readResult(event, report);
    if (event.type === 'stream_event') report.working();
    if (event.rate_limit_info) readRateLimit(event.rate_limit_info, report);
    if (event.type !== 'assistant') return;
    for (const { type, text, name, input } of event.message?.content ?? []) {
      if (type === 'tool_use') report.toolCall(describeTool(name, input));
      if (type === 'text' && !event.parent_tool_use_id) report.message(text);
    }
  },
};

const LOOP = `Use the loopx skill to take the next turn of the Goal that this session has joined. If it has joined none, ask the user to run /loopx, and end this loop.

- After a turn, go straight on to the next.
- When loopx says to wait, do nothing else: say in one line what it waits for, and schedule the next wake-up after the seconds that it gives.
- When loopx says to stop, say why and end this loop.
`;

export default {
  id: 'claude-code',
  name: 'Claude Code',
  tested: { against: 'real', detail: 'Claude Code 2.1.358' },
  program: { command: 'claude', oldest: '2.1.72', install: 'npm install -g @anthropic-ai/claude-code' },
  marks: {
    // Its editor extensions set `CLAUDECODE` in a person's terminals too. Only Claude Code itself sets the others.
    anyOf: [
      { set: ['CLAUDECODE', 'CLAUDE_CODE_CHILD_SESSION'] },
      { set: ['CLAUDECODE', 'CLAUDE_CODE_ENTRYPOINT'] },
      { set: ['CLAUDECODE', 'CLAUDE_CODE_SESSION_ID'] },
      { set: ['CLAUDECODE'], unset: ['CLAUDE_CODE_SSE_PORT', 'TERM_PROGRAM', 'TERMINAL_EMULATOR'] },
    ],
    thread: 'CLAUDE_CODE_SESSION_ID',
  },
  limitMessages: [
    /you['’]re out of (?:extra )?usage/,
    /claude (?:ai )?usage limit reached/,
    /request rejected \(429\)/,
  ],
  preset,
  chat: {
    entry: '/loopx',
    keptGoingBy: 'native /loop',
    abilities: { wake: true, push: true, read_back: true },
    hasOwnGoal: true,
    wakesForDays: 7,
    parts: () => ({
      base: {
        pieces: [
          skillFile('.claude'),
          {
            format: 'json',
            path: '.mcp.json',
            userPath: '.claude.json',
            at: ['mcpServers', 'loopx'],
            value: MCP_SERVER,
          },
        ],
        notes: [
          'Start `claude`, approve the loopx MCP server, and type /loopx.',
          "Claude Code has no sandbox command, so checks that the MCP server runs execute the agent's code outside its sandbox.",
        ],
      },
      loop: { pieces: [file('.claude/loop.md', LOOP)], notes: ['After /loopx, type /loop to keep going.'] },
      hooks: {
        pieces: [packetHook(SETTINGS, 'SessionStart', 'compact|clear'), packetHook(SETTINGS, 'SessionEnd', 'clear')],
      },
    }),
  },
} satisfies Host;
