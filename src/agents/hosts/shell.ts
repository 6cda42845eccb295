import { skillFile } from '../chat/skill.ts';
import type { Host } from '../host.ts';

export default {
  id: 'shell',
  name: 'Any other agent',
  tested: { against: 'real', detail: 'scripted commands' },
  chat: {
    entry: 'loopx turn start',
    keptGoingBy: 'turn loop, cron or your runner',
    abilities: { wake: false, push: false, read_back: true },
    parts: () => ({
      base: {
        pieces: [skillFile()],
        notes: ['Show your agent the skill, or run: loopx turn loop --host-surface shell -- AGENT COMMAND'],
      },
    }),
  },
} satisfies Host;
