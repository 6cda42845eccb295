import { shellWord } from '../../core/text.ts';
import type { HostNeeds } from '../../exec/policy.ts';
import { textOf } from '../../system/files.ts';
import { bridgeScript, PACKET_SCRIPT } from '../chat/scripts.ts';
import { file, SLASH_COMMAND, skillFile } from '../chat/skill.ts';
import { opencode2Driver } from '../drivers/opencode2.ts';
import type { Host } from '../host.ts';
import { cloudKeysFor, MODEL_KEYS, namesIn, valuesIn } from '../model-keys.ts';
import { type HostPreset, PROVIDER_KEYS } from '../preset.ts';
import { anyProvider, withProviderAddresses } from '../providers.ts';
import { describeTool, total } from '../turn/report.ts';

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

const needs: HostNeeds = {
  name: 'opencode',
  modelHosts: (env) => [...anyProvider(env), 'models.dev', '*.opencode.ai'],
  variables: withProviderAddresses('OPENCODE_'),
  keys({ env, model, textOf: ofHome }) {
    const files = ['opencode.json', 'opencode.jsonc', 'config.json'].map((name) => ofHome(`.config/opencode/${name}`));
    const config = [...files, textOf(env.OPENCODE_CONFIG ?? ''), env.OPENCODE_CONFIG_CONTENT].join();
    const lastUsed = ofHome('.local/state/opencode/model.json')?.match(/"providerID"\s*:\s*"[^"]*"/)?.[0];
    return [
      ...MODEL_KEYS,
      ...namesIn(valuesIn(config, /apiKey|env/)),
      ...cloudKeysFor(model, valuesIn(config, /model|small_model/), lastUsed),
    ];
  },
  settings: ['.config/opencode/*', '.local/state/opencode/model.json', '.agents/skills'],
  logins: ['.local/share/opencode/auth.json'],
  sessions: ['.local/share/opencode/opencode.db', '.local/share/opencode/storage/'],
};

const ALLOWING_ALL = { '*': 'allow', bash: 'allow', edit: 'allow', external_directory: 'allow' };

/**
 * A session, and any fork of it, works in the folder in which it began. Importing it gives it the present one. An older
 * release may not do that, so the session is read back.
 */
function moving(conversation: string, folder: string): string {
  const save = `opencode export ${shellWord(conversation)} > "$file"`;
  const isHere = `head -n 20 "$file" | grep -qF ${shellWord(`"directory": ${JSON.stringify(folder)}`)}`;
  return `file=$(mktemp) && trap 'rm -f "$file"' EXIT && ${save} && opencode import "$file" && ${save} && ${isHere}`;
}

/** All its processes share one database. Two that create it at once, or bring it to a new release, may fail on it. */
const collision = /database is locked|Failed query:/;

/** OpenCode may run any command, unless the user's own settings say otherwise. */
const opencodePreset: HostPreset = {
  name: 'opencode',
  keyVariables: PROVIDER_KEYS,
  reportsCost: true,
  needs,
  confinedEnv: { OPENCODE_DISABLE_AUTOUPDATE: '1' },
  command({ writableFolders, isConfined }) {
    // Other folders are denied outright, since a question that nobody answers would end the run.
    const folders = [['*', 'deny'], ...writableFolders.map((folder) => [`${folder}/*`, 'allow'])];
    const permission = isConfined ? ALLOWING_ALL : { external_directory: Object.fromEntries(folders) };
    return {
      argv: ['opencode', 'run', '--format', 'json', '--thinking'],
      packet: 'stdin',
      env: { OPENCODE_PERMISSION: JSON.stringify(permission) },
    };
  },
  continuing: (argv, conversation) => [...argv, '--session', conversation],
  moving,
  collision,
  modelFlag: '--model',
  // At a usage limit version 1 sleeps until the reset, and says so only in its log.
  env: { OPENCODE_PRINT_LOGS: '1', OPENCODE_LOG_LEVEL: 'ERROR' },
  causeIn: (line) => /^timestamp=\S+ level=ERROR .*? ref=\S+ error="(?:\w+: )?([^"]*)"/.exec(line.slice(0, 4000))?.[1],
  retriedErrorIn: (line) =>
    /^timestamp=\S+ level=ERROR .* small=false .*error\.error="(?:\w+: )?(.*)"/.exec(line.slice(0, 4000))?.[1],
  readEvent({ type, sessionID, part = {}, error }: OpencodeEvent, report) {
    if (!sessionID) return;
    report.conversation ??= sessionID;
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
const opencode2Preset: HostPreset = {
  name: 'opencode2',
  keyVariables: PROVIDER_KEYS,
  reportsCost: true,
  needs: { ...needs, name: 'opencode2' },
  command: (access) => ({
    ...opencodePreset.command(access),
    argv: ['opencode2', 'run', '--standalone', '--format', 'json', '--thinking'],
  }),
  continuing: opencodePreset.continuing,
  collision,
  modelFlag: '--model',
  readEvent: opencodePreset.readEvent,
};

const own = (path: string, text: string) => file(`.opencode/${path}`, text, `.config/opencode/${path}`);
const entry = [skillFile(), own('commands/loopx.md', SLASH_COMMAND)];

/** OpenCode 1 does not tell a command which session runs it, and a thread binding needs that. */
const THREAD_ID = `'shell.env': async ({ sessionID }, { env }) => sessionID && (env.LOOPX_THREAD_ID ??= sessionID),`;

const PLUGIN = `${bridgeScript('opencode')}
export const Loopx = async ({ client, directory }) => {
  const endings = new Map();
  return {
    ${THREAD_ID}
    'command.execute.before': async ({ command, sessionID }) => {
      if (command === 'loopx') loop.arm(sessionID);
    },
    event: async ({ event: { type, properties } }) => {
      const id = properties?.sessionID ?? properties?.part?.sessionID ?? properties?.info?.id;
      if (type === 'session.deleted' || properties?.error?.name === 'MessageAbortedError') loop.stop(id);
      else if (type === 'session.error') {
        const { message, statusCode } = properties.error?.data ?? {};
        if (sessions.has(id)) endings.set(id, { ok: false, text: message, status: statusCode });
      } else if (type === 'message.part.updated' && properties.part?.type === 'text') {
        if (sessions.has(id) && endings.get(id)?.ok !== false) endings.set(id, { ok: true, text: properties.part.text });
      } else if (type === 'session.idle') {
        const ending = endings.get(id) ?? { ok: true };
        endings.delete(id);
        const notify = (message) => client.tui.showToast({ body: { message, variant: 'info' } });
        const prompt = (text) => client.session.promptAsync({ path: { id }, body: { parts: [{ type: 'text', text }] } });
        loop.idle(id, { ...ending, cwd: directory, prompt, notify });
      }
    },
  };
};
`;

const HOOK = `${PACKET_SCRIPT}
export const LoopxPacket = async ({ client, directory }) => ({
  ${THREAD_ID}
  event: async ({ event }) => {
    const text = event.type === 'session.compacted' && (await openPacket(directory, event.properties.sessionID));
    if (!text) return;
    const body = { noReply: true, parts: [{ type: 'text', text }] };
    await client.session.prompt({ path: { id: event.properties.sessionID }, body });
  },
});
`;

const opencode: Host = {
  id: 'opencode',
  name: 'OpenCode 1',
  tested: { against: 'real', detail: 'OpenCode 1.19.5' },
  program: { command: 'opencode', oldest: '1.0.0', below: '2.0.0', install: 'npm install -g opencode-ai' },
  marks: { name: 'OpenCode', anyOf: [{ set: ['OPENCODE'], unset: ['OPENCODE_SESSION_ID'] }] },
  preset: opencodePreset,
  chat: {
    entry: '/loopx',
    keptGoingBy: 'idle plugin',
    abilities: { wake: true, push: false, read_back: true },
    parts: () => ({
      base: { pieces: entry, notes: ['Start `opencode` and type /loopx.'] },
      loop: {
        pieces: [own('plugins/loopx.js', PLUGIN)],
        notes: ['The loop goes on after /loopx until you interrupt it; /loopx starts it again.'],
      },
      hooks: { pieces: [own('plugins/loopx-packet.js', HOOK)] },
    }),
  },
};

const opencode2: Host = {
  id: 'opencode2',
  name: 'OpenCode 2',
  tested: { against: 'real', detail: 'OpenCode 2.2.5' },
  program: { command: 'opencode2', install: 'npm install -g @opencode/cli' },
  marks: { name: 'OpenCode', anyOf: [{ set: ['OPENCODE', 'OPENCODE_SESSION_ID'] }], thread: 'OPENCODE_SESSION_ID' },
  preset: opencode2Preset,
  driver: ({ threadId }) =>
    threadId?.startsWith('ses') ? { driver: opencode2Driver(threadId), livesInChat: true } : undefined,
  chat: {
    entry: '/loopx',
    keptGoingBy: 'worker over its API',
    abilities: { wake: true, push: false, read_back: true },
    parts: () => ({
      base: {
        pieces: entry,
        notes: [
          'Start `opencode2` and type /loopx.',
          'To keep going in that session, run: loopx turn loop --host-surface opencode2 --agent-id NAME',
        ],
      },
    }),
  },
};

export default [opencode, opencode2];
