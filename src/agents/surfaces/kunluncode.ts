import type { Host } from '../host.ts';

export const kunluncode: Host = {
  id: 'kunluncode',
  name: 'KunlunCode',
  entry: 'loopx-kunluncode',
  driver: 'its app-server',
  abilities: { wake: true, push: false, read_back: true },
  hasOwnGoal: true,
  tested: { against: 'stand-in', detail: 'an app-server written from the protocol that LoopX publishes' },
  program: { command: 'kunluncode' },
  parts: () => ({
    base: {
      pieces: [],
      notes: [
        'Join with: loopx start-goal --host-surface kunluncode --agent-id NAME',
        'Then run: loopx-kunluncode --agent-id NAME',
      ],
    },
  }),
};
