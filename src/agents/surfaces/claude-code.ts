import { startedBy } from '../agent/preset.ts';
import { claudePreset } from '../agent/presets/claude.ts';
import type { Host } from '../host.ts';
import { file, skillFile } from '../skill.ts';
import { MCP_SERVER, packetHook } from './shared.ts';

const SETTINGS = '.claude/settings.json';

const LOOP = `Use the loopx skill to take the next turn of the Goal that this session has joined. If it has joined none, ask the user to run /loopx, and end this loop.

- After a turn, go straight on to the next.
- When loopx says to wait, do nothing else: say in one line what it waits for, and schedule the next wake-up after the seconds that it gives.
- When loopx says to stop, say why and end this loop.
`;

export const claudeCode: Host = {
  id: 'claude-code',
  name: 'Claude Code',
  entry: '/loopx',
  driver: 'native /loop',
  abilities: { wake: true, push: true, read_back: true },
  hasOwnGoal: true,
  wakesForDays: 7,
  tested: { against: 'real', detail: 'Claude Code 2.1.358' },
  program: { command: 'claude', oldest: '2.1.72', install: 'npm install -g @anthropic-ai/claude-code' },
  ...startedBy(claudePreset),
  parts: () => ({
    base: {
      pieces: [
        skillFile('.claude'),
        { format: 'json', path: '.mcp.json', userPath: '.claude.json', at: ['mcpServers', 'loopx'], value: MCP_SERVER },
      ],
      notes: [
        'Start `claude`, approve the loopx MCP server, and type /loopx.',
        "Claude Code has no sandbox command, so checks that the MCP server runs execute the agent's code outside its sandbox.",
      ],
    },
    loop: { pieces: [file('.claude/loop.md', LOOP)], notes: ['After /loopx, type /loop to keep going.'] },
    hooks: {
      pieces: [packetHook(SETTINGS, 'SessionStart', 'compact|clear'), packetHook(SETTINGS, 'SessionEnd', 'clear')],
    },
  }),
};
