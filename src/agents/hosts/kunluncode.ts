import { kunluncodeDriver } from '../drivers/kunluncode.ts';
import type { Host } from '../host.ts';

export default {
  id: 'kunluncode',
  name: 'KunlunCode',
  tested: { against: 'stand-in', detail: 'an app-server written from the protocol that LoopX publishes' },
  program: { command: 'kunluncode' },
  driver: (context) => ({ driver: kunluncodeDriver(context), verifies: true }),
  chat: {
    entry: 'loopx-kunluncode',
    keptGoingBy: 'its app-server',
    abilities: { wake: true, push: false, read_back: true },
    hasOwnGoal: true,
    parts: () => ({
      base: {
        pieces: [],
        notes: [
          'Join with: loopx start-goal --host-surface kunluncode --agent-id NAME',
          'Then run: loopx-kunluncode --agent-id NAME',
        ],
      },
    }),
  },
} satisfies Host;
