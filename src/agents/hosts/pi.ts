import type { HostNeeds } from '../../exec/policy.ts';
import { bridgeScript, PACKET_SCRIPT } from '../chat/scripts.ts';
import { file, SLASH_COMMAND, skillFile } from '../chat/skill.ts';
import type { Host } from '../host.ts';
import { cloudKeysFor, MODEL_KEYS, namesIn, valuesIn } from '../model-keys.ts';
import { type HostPreset, PROVIDER_KEYS } from '../preset.ts';
import { anyProvider, withProviderAddresses } from '../providers.ts';
import { describeTool, total } from '../turn/report.ts';

interface PiEvent {
  type: string;
  id?: string;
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

const OWN_FILES = 'settings.json models.json trust.json *.md bin extensions git npm prompts skills'.split(' ');

const needs: HostNeeds = {
  name: 'pi',
  modelHosts: anyProvider,
  unneededHosts: ['pi.dev'],
  variables: withProviderAddresses('PI_'),
  keys: ({ model, textOf }) => [
    ...MODEL_KEYS,
    ...namesIn(textOf('.pi/agent/models.json')),
    ...cloudKeysFor(model, valuesIn(textOf('.pi/agent/settings.json'), /defaultProvider/)),
  ],
  settings: [...OWN_FILES.map((name) => `.pi/agent/${name}`), '.agents/skills'],
  logins: ['.pi/agent/auth.json'],
  sessions: ['.pi/agent/sessions/'],
  moved: [['.pi/agent', 'PI_CODING_AGENT_DIR']],
};

/** Pi asks for no permissions: it may run any command. */
const preset: HostPreset = {
  name: 'pi',
  keyVariables: PROVIDER_KEYS,
  reportsCost: true,
  needs,
  command: () => ({ argv: ['pi', '--print', '--mode', 'json'], packet: 'stdin' }),
  continuing: (argv, conversation) => [...argv, '--session', conversation],
  modelFlag: '--model',
  readEvent({ type, id, toolName, args, message }: PiEvent, report) {
    if (type === 'session') report.conversation = id;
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

const own = (path: string, text: string) => file(`.pi/${path}`, text, `.pi/agent/${path}`);

const EXTENSION = `${bridgeScript('pi')}
export default function (pi) {
  const idOf = (ctx) => ctx.sessionManager.getSessionId();
  let ending = { ok: true };
  pi.on('input', ({ text }, ctx) => {
    if (ctx.hasUI && /^\\/(skill:)?loopx(\\s|$)/.test(text)) loop.arm(idOf(ctx));
  });
  pi.on('agent_end', ({ messages }) => {
    const { stopReason, errorMessage, content } = messages.at(-1) ?? {};
    const ok = stopReason !== 'error';
    ending = { ok, text: ok ? content?.at(-1)?.text : errorMessage };
  });
  pi.on('agent_settled', ({ aborted }, ctx) => {
    const id = idOf(ctx);
    if (aborted) return loop.stop(id);
    const prompt = (text) => pi.sendUserMessage(text, { deliverAs: 'followUp' });
    // Pi's context throws once its session has been replaced.
    const notify = (text) => sessions.has(id) && ctx.ui.notify(text, 'info');
    loop.idle(id, { ...ending, cwd: ctx.cwd, prompt, notify });
  });
  pi.on('session_shutdown', (_event, ctx) => loop.stop(idOf(ctx)));
}
`;

const HOOK = `${PACKET_SCRIPT}
export default function (pi) {
  pi.on('session_compact', async (_event, ctx) => {
    const content = await openPacket(ctx.cwd, ctx.sessionManager.getSessionId());
    if (content) pi.sendMessage({ customType: 'loopx', content, display: true }, { triggerTurn: false });
  });
}
`;

export default {
  id: 'pi',
  name: 'Pi',
  tested: { against: 'real', detail: 'Pi 1.10.0' },
  // 1.1.0 is the first to tell an extension that a run was aborted.
  program: { command: 'pi', oldest: '1.1.0', install: 'npm install -g @earendil-works/pi-coding-agent' },
  marks: { anyOf: [{ set: ['PI_CODING_AGENT'] }], thread: 'PI_SESSION_ID' },
  preset,
  chat: {
    entry: '/loopx',
    keptGoingBy: 'extension',
    abilities: { wake: true, push: false, read_back: true },
    parts: () => ({
      base: {
        pieces: [skillFile(), own('prompts/loopx.md', SLASH_COMMAND)],
        notes: ['Start `pi`, trust this project, and type /loopx.'],
      },
      loop: {
        pieces: [own('extensions/loopx.js', EXTENSION)],
        notes: ['The loop goes on after /loopx until you abort it; /loopx starts it again.'],
      },
      hooks: { pieces: [own('extensions/loopx-packet.js', HOOK)] },
    }),
  },
} satisfies Host;
