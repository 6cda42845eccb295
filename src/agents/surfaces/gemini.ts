import { startedBy } from '../agent/preset.ts';
import { geminiPreset } from '../agent/presets/gemini.ts';
import type { Host, Piece } from '../host.ts';
import { DESCRIPTION, file, SKILL, skillFile } from '../skill.ts';
import { MCP_SERVER } from './shared.ts';

/** A custom command is a TOML file, and a JSON string is a valid TOML string. */
const COMMAND = `description = ${JSON.stringify(DESCRIPTION)}
prompt = ${JSON.stringify(`${SKILL}\nThe user's request, if any: {{args}}\n`)}
`;

const server: Piece = {
  format: 'json',
  path: '.gemini/settings.json',
  userPath: '.gemini/settings.json',
  at: ['mcpServers', 'loopx'],
  // The default ten minutes may be too short for `turn_finish`, which runs the checks.
  value: { ...MCP_SERVER, trust: true, timeout: 3600_000 },
};

export const geminiCli: Host = {
  id: 'gemini-cli',
  name: 'Gemini CLI',
  entry: '/loopx',
  driver: 'turn loop',
  abilities: { wake: false, push: false, read_back: true },
  tested: { against: 'real', detail: 'Gemini CLI 0.72.0' },
  // 0.39.1 is the first with `--skip-trust`.
  program: { command: 'gemini', oldest: '0.39.1', install: 'npm install -g @google/gemini-cli' },
  ...startedBy(geminiPreset),
  parts: () => ({
    base: {
      pieces: [skillFile(), file('.gemini/commands/loopx.toml', COMMAND), server],
      notes: ['Start `gemini`, trust this folder, and type /loopx.'],
    },
  }),
};
