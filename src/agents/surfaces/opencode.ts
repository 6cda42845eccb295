import { startedBy } from '../agent/preset.ts';
import { opencode2Preset, opencodePreset } from '../agent/presets/opencode.ts';
import type { Host } from '../host.ts';
import { file, SLASH_COMMAND, skillFile } from '../skill.ts';
import { bridgeScript, PACKET_SCRIPT } from './shared.ts';

const own = (path: string, text: string) => file(`.opencode/${path}`, text, `.config/opencode/${path}`);
const entry = [skillFile(), own('commands/loopx.md', SLASH_COMMAND)];

/** OpenCode 1 does not tell a command which session runs it, and a thread binding needs that. */
const THREAD_ID = `'shell.env': async ({ sessionID }, { env }) => sessionID && (env.LOOPX_THREAD_ID ??= sessionID),`;

const PLUGIN = `${bridgeScript('opencode')}
export const Loopx = async ({ client, directory }) => {
  const failed = new Set();
  return {
    ${THREAD_ID}
    'command.execute.before': async ({ command, sessionID }) => {
      if (command === 'loopx') loop.arm(sessionID);
    },
    event: async ({ event: { type, properties } }) => {
      const id = properties?.sessionID ?? properties?.info?.id;
      if (type === 'session.deleted' || properties?.error?.name === 'MessageAbortedError') loop.stop(id);
      else if (type === 'session.error') failed.add(id);
      else if (type === 'session.idle') {
        const notify = (message) => client.tui.showToast({ body: { message, variant: 'info' } });
        const prompt = (text) => client.session.promptAsync({ path: { id }, body: { parts: [{ type: 'text', text }] } });
        loop.idle(id, { ok: !failed.delete(id), cwd: directory, prompt, notify });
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

export const opencode: Host = {
  id: 'opencode',
  name: 'OpenCode 1',
  entry: '/loopx',
  driver: 'idle plugin',
  abilities: { wake: true, push: false, read_back: true },
  tested: { against: 'real', detail: 'OpenCode 1.19.5' },
  program: { command: 'opencode', oldest: '1.0.0', below: '2.0.0', install: 'npm install -g opencode-ai' },
  ...startedBy(opencodePreset),
  parts: () => ({
    base: { pieces: entry, notes: ['Start `opencode` and type /loopx.'] },
    loop: {
      pieces: [own('plugins/loopx.js', PLUGIN)],
      notes: ['The loop goes on after /loopx until you interrupt it; /loopx starts it again.'],
    },
    hooks: { pieces: [own('plugins/loopx-packet.js', HOOK)] },
  }),
};

export const opencode2: Host = {
  id: 'opencode2',
  name: 'OpenCode 2',
  entry: '/loopx',
  driver: 'worker over its API',
  abilities: { wake: true, push: false, read_back: true },
  tested: { against: 'real', detail: 'OpenCode 2.2.5' },
  program: { command: 'opencode2', install: 'npm install -g @opencode/cli' },
  ...startedBy(opencode2Preset),
  parts: () => ({
    base: {
      pieces: entry,
      notes: [
        'Start `opencode2` and type /loopx.',
        'To keep going in that session, run: loopx turn loop --host-surface opencode2 --agent-id NAME',
      ],
    },
  }),
};
