import type { Host } from '../host.ts';
import { skillFile } from '../skill.ts';

export const shell: Host = {
  id: 'shell',
  name: 'Any other agent',
  entry: 'loopx turn start',
  driver: 'turn loop, cron or your runner',
  abilities: { wake: false, push: false, read_back: true },
  tested: { against: 'real', detail: 'scripted commands' },
  parts: () => ({
    base: {
      pieces: [skillFile()],
      notes: ['Show your agent the skill, or run: loopx turn loop --host-surface shell -- AGENT COMMAND'],
    },
  }),
};
