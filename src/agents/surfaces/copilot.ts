import { startedBy } from '../agent/preset.ts';
import { copilotPreset } from '../agent/presets/copilot.ts';
import type { Host, Piece } from '../host.ts';
import { skillFile } from '../skill.ts';
import { MCP_SERVER } from './shared.ts';

const server: Piece = {
  format: 'json',
  path: '.github/mcp.json',
  userPath: '.copilot/mcp-config.json',
  at: ['mcpServers', 'loopx'],
  // Copilot CLI leaves no mark in a server's environment. `turn_finish` runs the checks, so it may take long.
  value: { ...MCP_SERVER, env: { LOOPX_HOST_SURFACE: 'copilot-cli' }, tools: ['*'], timeout: 3600_000 },
};

export const copilotCli: Host = {
  id: 'copilot-cli',
  name: 'Copilot CLI',
  entry: '/loopx',
  driver: 'turn loop',
  abilities: { wake: false, push: false, read_back: true },
  tested: { against: 'real', detail: 'Copilot CLI 1.0.102' },
  program: { command: 'copilot', oldest: '1.0.0', install: 'npm install -g @github/copilot' },
  ...startedBy(copilotPreset),
  parts: () => ({
    base: { pieces: [skillFile(), server], notes: ['Start `copilot`, trust this folder, and type /loopx.'] },
  }),
};
