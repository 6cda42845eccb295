import { homedir } from 'node:os';
import { join } from 'node:path';
import type { HostNeeds } from '../../exec/policy.ts';
import type { Env } from '../../system/env.ts';
import { textOf } from '../../system/files.ts';
import { MCP_SERVER, packetHook } from '../chat/scripts.ts';
import { skillFile } from '../chat/skill.ts';
import type { Chat, Piece } from '../chat/types.ts';
import type { Host } from '../host.ts';
import { cloudKeysFor, namesIn, valuesIn } from '../model-keys.ts';
import type { HostPreset } from '../preset.ts';
import { OPENAI } from '../providers.ts';
import type { McpServer } from '../turn/types.ts';

interface CodexEvent {
  type: string;
  thread_id?: string;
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
  message?: string;
}

/** How Codex is to treat our MCP server. */
const CODEX_SERVER_SETTINGS = {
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

const needs: HostNeeds = {
  name: 'codex',
  modelHosts: () => OPENAI,
  unneededHosts: ['*.chatgpt.com', '*.sentry.io'],
  variables: /^(OPENAI|CODEX)_/,
  keys({ textOf }) {
    const config = textOf('.codex/config.toml') ?? '';
    // Its MCP servers name variables too, which no model needs.
    const providers = config.split(/^(?=\s*\[)/m).filter((table) => /^\s*\[model_providers/.test(table));
    const named = namesIn([valuesIn(config, /env_key/), ...providers].join());
    return [...named, ...cloudKeysFor(valuesIn(config, /model_provider/))];
  },
  settings: ['.codex/*.toml', '.codex/*.md', '.codex/.env', '.codex/rules', '.codex/skills/*', '.agents/skills'],
  logins: ['.codex/auth.json'],
  usesKeychain: true,
  sessions: ['.codex/sessions/'],
  moved: [['.codex', 'CODEX_HOME']],
};

/**
 * `codex exec` does not read OPENAI_API_KEY. It is handed that key only if it has no login and no provider of its own,
 * since the key would otherwise pay in place of a subscription, or go to somebody else.
 */
function keyForExec({ CODEX_API_KEY, OPENAI_API_KEY, CODEX_HOME, HOME = homedir() }: Env): Env {
  if (CODEX_API_KEY || !OPENAI_API_KEY) return {};
  const own = (name: string) => textOf(join(CODEX_HOME || join(HOME, '.codex'), name));
  const hasOwnWay = own('auth.json') || /model_provider|credentials_store/.test(own('config.toml') ?? '');
  return hasOwnWay ? {} : { CODEX_API_KEY: OPENAI_API_KEY };
}

/** Its apps would act on the user's connected services, from OpenAI's side of the wall. */
const ALLOWING_ALL = ['--sandbox', 'danger-full-access', '--config', 'features.apps=false'];

/** Codex may run any command. Outside our sandbox it uses its own, which has no network and a read-only `.git`. */
const preset: HostPreset = {
  name: 'codex',
  keyVariables: ['CODEX_API_KEY', 'OPENAI_API_KEY'],
  reportsCost: false,
  needs,
  variablesFor: keyForExec,
  loginProbe: ['login', 'status'],
  startsOwnSandbox: (words) => !words.some((word) => /danger-full-access|^--(yolo|dangerously-bypass)/.test(word)),
  adapter: 'codex-acp',
  command: ({ writableFolders, mcpServer, isConfined }) => ({
    argv: [
      ...['codex', 'exec', '--json', ...(isConfined ? ALLOWING_ALL : ['--sandbox', 'workspace-write'])],
      ...writableFolders.flatMap((folder) => ['--add-dir', folder]),
      ...(mcpServer ? serverFlags(mcpServer) : []),
      '-',
    ],
    packet: 'stdin',
  }),
  // The flags of `exec` go before its subcommand, and the `-` for standard input stays last.
  // Without `--cd` it would go back to the conversation's first folder.
  continuing: (argv, conversation, movedTo) => [
    ...argv.slice(0, -1),
    ...(movedTo ? ['--cd', movedTo] : []),
    ...['resume', conversation, '-'],
  ],
  continuesInOtherFolder: true,
  modelFlag: '--model',
  reportsWholeConversation: true,
  readEvent({ type, thread_id, item, usage, error, message }: CodexEvent, report) {
    if (type === 'thread.started') report.conversation = thread_id;
    if (type === 'error' && message) report.printed(message.split('\n'));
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

const server: Piece = {
  format: 'toml',
  path: '.codex/config.toml',
  userPath: '.codex/config.toml',
  at: ['mcp_servers', 'loopx'],
  value: {
    ...MCP_SERVER,
    // Codex hands a server almost no environment. These carry a runner's identity and the user's access to the remote.
    env_vars: [
      ...['LOOPX_GOAL_ID', 'LOOPX_AGENT_ID', 'LOOPX_HOST_SURFACE', 'LOOPX_THREAD_ID'],
      ...['SSH_AUTH_SOCK', 'GH_TOKEN', 'GITHUB_TOKEN'],
      // What the desktop and chat notifiers of examples/notifiers need.
      ...['DBUS_SESSION_BUS_ADDRESS', 'CHAT_WEBHOOK_URL'],
    ],
    ...CODEX_SERVER_SETTINGS,
  },
};

/** What the three surfaces of Codex have in common. Its marks do not tell them apart. */
const codex = {
  program: { command: 'codex', oldest: '0.128.0', install: 'npm install -g @openai/codex' },
  marks: { name: 'Codex', anyOf: [{ set: ['CODEX_THREAD_ID'] }], thread: 'CODEX_THREAD_ID' },
  limitMessages: [
    /exceeded retry limit, last status: 429/,
    /quota exceeded\. check your plan/,
    /your workspace is out of credits/,
    /you hit your spend cap/,
    /selected model is at capacity/,
  ],
  preset,
} satisfies Partial<Host>;

const chat = (id: string, own: Pick<Chat, 'keptGoingBy' | 'abilities' | 'bootstrap'>): Chat => ({
  entry: '$loopx',
  hasOwnGoal: true,
  ...own,
  parts: () => ({
    base: {
      pieces: [skillFile(), server],
      notes: [
        "Trust this project in Codex, and type $loopx. The loopx MCP tools need no approval; checks run in Codex's sandbox.",
        `To keep going, paste in the text from: loopx host bootstrap ${id}`,
      ],
    },
    hooks: {
      pieces: [packetHook('.codex/hooks.json', 'SessionStart', 'compact')],
      notes: ['Trust the new hook with /hooks in Codex.'],
    },
  }),
});

/** A native goal cannot sleep, so it blocks on a wait; otherwise Codex would call the model again at once. */
const nativeGoal = (limit: string) => (join: string) =>
  `/goal Use the $loopx skill. ${join} Take turns until loopx gives no packet. ${limit}
If it says to wait, call update_goal at once with status blocked (or paused, which I hereby ask for), say what it waits for, and tell me to type /goal resume afterwards.
Call update_goal with status complete only when loopx says that the Goal is closed. Treat a paused Goal as a wait.`;

const heartbeat = (join: string) =>
  `Create one heartbeat automation for this thread, with the RRULE FREQ=MINUTELY;INTERVAL=5 and the prompt below. Then follow that prompt once.

Use the $loopx skill. ${join} Take turns until loopx gives no packet.
If it says to wait and calls the cadence unconfirmed: set this automation to the RRULE that it gives, read the automation back, and pass the RRULE that you read to turn_start as rrule (or run: loopx host ack --rrule 'RRULE'). If the update fails, acknowledge nothing and say so.
If it says to stop, pause this automation and say why.`;

const STAND_IN = 'its skill and MCP server on Codex CLI 0.177.3; the App itself was not run';

export default [
  {
    ...codex,
    id: 'codex-cli-tui',
    name: 'Codex CLI',
    tested: { against: 'real', detail: 'Codex CLI 0.177.3' },
    chat: chat('codex-cli-tui', {
      keptGoingBy: 'visible /goal',
      abilities: { wake: false, push: true, read_back: true },
      bootstrap: nativeGoal(
        'Work in this session, where I can see and interrupt you; start nothing in the background.',
      ),
    }),
  },
  {
    ...codex,
    id: 'codex-app',
    name: 'Codex App',
    tested: { against: 'stand-in', detail: `a scripted heartbeat, and ${STAND_IN}` },
    chat: chat('codex-app', {
      keptGoingBy: 'App heartbeat',
      abilities: { wake: true, push: true, read_back: true },
      bootstrap: heartbeat,
    }),
  },
  {
    ...codex,
    id: 'codex-app-ssh',
    name: 'Codex App over SSH',
    tested: { against: 'stand-in', detail: STAND_IN },
    chat: chat('codex-app-ssh', {
      keptGoingBy: 'visible /goal',
      abilities: { wake: false, push: true, read_back: true },
      bootstrap: nativeGoal('Use no automation tool: the App has none over SSH.'),
    }),
  },
] satisfies Host[];
