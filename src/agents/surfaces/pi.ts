import { startedBy } from '../agent/preset.ts';
import { piPreset } from '../agent/presets/pi.ts';
import type { Host } from '../host.ts';
import { file, SLASH_COMMAND, skillFile } from '../skill.ts';
import { bridgeScript, PACKET_SCRIPT } from './shared.ts';

const own = (path: string, text: string) => file(`.pi/${path}`, text, `.pi/agent/${path}`);

const EXTENSION = `${bridgeScript('pi')}
export default function (pi) {
  const idOf = (ctx) => ctx.sessionManager.getSessionId();
  let ok = true;
  pi.on('input', ({ text }, ctx) => {
    if (ctx.hasUI && /^\\/(skill:)?loopx(\\s|$)/.test(text)) loop.arm(idOf(ctx));
  });
  pi.on('agent_end', ({ messages }) => {
    ok = messages.at(-1)?.stopReason !== 'error';
  });
  pi.on('agent_settled', ({ aborted }, ctx) => {
    const id = idOf(ctx);
    if (aborted) return loop.stop(id);
    const prompt = (text) => pi.sendUserMessage(text, { deliverAs: 'followUp' });
    // Pi's context throws once its session has been replaced.
    const notify = (text) => sessions.has(id) && ctx.ui.notify(text, 'info');
    loop.idle(id, { ok, cwd: ctx.cwd, prompt, notify });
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

export const pi: Host = {
  id: 'pi',
  name: 'Pi',
  entry: '/loopx',
  driver: 'extension',
  abilities: { wake: true, push: false, read_back: true },
  tested: { against: 'real', detail: 'Pi 1.10.0' },
  // 1.1.0 is the first to tell an extension that a run was aborted.
  program: { command: 'pi', oldest: '1.1.0', install: 'npm install -g @earendil-works/pi-coding-agent' },
  ...startedBy(piPreset),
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
};
