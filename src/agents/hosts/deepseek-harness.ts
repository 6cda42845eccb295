import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { bridgeScript } from '../chat/scripts.ts';
import { file, skillFile } from '../chat/skill.ts';
import type { Host } from '../host.ts';
import type { HostPreset } from '../preset.ts';

/** DeepSeek Harness prints only its last message, as plain text. */
const preset: HostPreset = {
  name: 'dsh',
  keyVariables: ['DEEPSEEK_API_KEY'],
  reportsCost: false,
  printsOnlyAtEnd: true,
  needs: {
    name: 'dsh',
    modelHosts: () => ['api.deepseek.com'],
    variables: /^(DEEPSEEK|DSH)_/,
    settings: ['.dsh/*.yaml', '.dsh/*.yml', '.dsh/*.md', '.dsh/.env', '.dsh/skills'],
    logins: [],
    sessions: ['.dsh/sessions/'],
    moved: [['.dsh', 'DSH_HOME']],
  },
  confinedEnv: { DSH_PERMISSION_MODE: 'danger-full-access' },
  command: () => ({ argv: ['dsh', '--profile', 'headless'], packet: 'argument' }),
};

const DRIVER = `${bridgeScript('deepseek-harness')}
export const inject = ['agents'];

export function apply(ctx) {
  const endings = new Map();
  ctx.on('session/event', ({ id }, { type, data }) => {
    const typed = type === 'user/message' && data.source.kind === 'user';
    if (typed && /^\\/loopx(\\s|$)/.test(data.content[0]?.text)) loop.arm(id);
    // A cancelled turn does not always get its end event, so each counts as aborted until it ends otherwise.
    if (type === 'turn/start') endings.set(id, { kind: 'aborted' });
    if (type === 'assistant/message') endings.set(id, { ...endings.get(id), said: data.message?.content?.at(-1)?.text });
    if (type === 'turn/end') endings.set(id, { ...endings.get(id), ...data.reason });
  });
  ctx.on('agent/status', ({ agent, status }) => {
    if (status !== 'idle') return;
    const { kind, said, error } = endings.get(agent.id) ?? {};
    if (kind === 'aborted') return loop.stop(agent.id);
    const source = { kind: 'plugin', plugin: 'loopx' };
    const prompt = (text) =>
      agent.followup({ id: crypto.randomUUID(), role: 'user', content: [{ type: 'text', text }], source });
    const notify = (text) => console.error(text);
    const ending = kind === 'completed' ? { ok: true, text: said } : { ok: false, text: error?.message, status: error?.status };
    loop.idle(agent.id, { ...ending, cwd: agent.session.header.cwd, prompt, notify });
  });
  ctx.on('agent/disposed', ({ agent }) => loop.stop(agent.id));
}
`;

/** The harness looks for a relative plugin in its own profile folder, so the patch holds a full address. */
const patch = (root: string) =>
  `- insert:\n    - id: loopx\n      name: ${JSON.stringify(pathToFileURL(join(root, '.dsh/loopx.mjs')).href)}\n`;

export default {
  id: 'deepseek-harness',
  name: 'DeepSeek Harness',
  tested: { against: 'real', detail: 'DeepSeek Harness 0.1.0-rc.8' },
  program: { command: 'dsh', install: 'npm install -g @deepseek-ai/dsh' },
  marks: { anyOf: [{ set: ['DSH_SESSION_ID'] }], thread: 'DSH_SESSION_ID' },
  preset,
  chat: {
    entry: '/loopx',
    keptGoingBy: 'same-session plugin',
    abilities: { wake: true, push: false, read_back: true },
    parts: (root) => ({
      base: { pieces: [skillFile()], notes: ['Start `dsh web` and type /loopx.'] },
      loop: {
        pieces: [file('.dsh/loopx.mjs', DRIVER), file('.dsh/loopx.patch.yml', patch(root))],
        notes: [
          `For the loop, start it as: dsh --profile web --patch ${join(root, '.dsh/loopx.patch.yml')}`,
          "That patch holds this folder's path, so install again in each clone.",
        ],
      },
    }),
  },
} satisfies Host;
