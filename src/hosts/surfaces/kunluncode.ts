import type { Host } from '../host.ts';

export const kunluncode: Host = {
  id: 'kunluncode',
  name: 'KunlunCode',
  entry: 'loopx-kunluncode',
  driver: 'its app-server',
  abilities: { wake: true, push: false, read_back: true },
  tested: { against: 'stand-in', detail: 'an app-server written from the protocol that LoopX publishes' },
  program: { command: 'kunluncode' },
  parts: () => ({
    base: { pieces: [], notes: ['KunlunCode needs no files. Run: loopx-kunluncode --agent-id NAME'] },
  }),
};
