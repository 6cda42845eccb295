import { parse } from 'node:path';
import { invalid } from '../../core/errors.ts';
import { clip } from '../../core/text.ts';
import type { Env } from '../../system/process.ts';
import { isOnPath } from '../../system/process-path.ts';
import { hostOf } from '../catalog.ts';
import { programProblem } from '../program.ts';
import type { Preset } from './preset.ts';
import { claudePreset } from './presets/claude.ts';
import { codexPreset } from './presets/codex.ts';
import { copilotPreset } from './presets/copilot.ts';
import { deepseekPreset } from './presets/deepseek.ts';
import { geminiPreset } from './presets/gemini.ts';
import { opencode2Preset, opencodePreset } from './presets/opencode.ts';
import { piPreset } from './presets/pi.ts';
import { parseShell } from './shell.ts';

export const PRESETS: readonly Preset[] = [
  claudePreset,
  codexPreset,
  geminiPreset,
  copilotPreset,
  opencodePreset,
  opencode2Preset,
  piPreset,
  deepseekPreset,
];

/** The preset with this name, or with this surface id, in any letter case. */
export function presetOf(typed: string): Preset {
  const wanted = typed.trim().toLowerCase();
  const preset = PRESETS.find(({ name, surface }) => wanted === name || wanted === surface);
  if (preset) return preset;
  const known = PRESETS.map(({ name }) => name).join(', ');
  throw invalid(
    'unknown_preset',
    `There is no agent preset ${JSON.stringify(clip(typed, 60))}. The presets are ${known}. For another agent, give its command after --.`,
    'loopx host list',
  );
}

/** The preset whose program a command starts, if that is all that the command does. */
export function presetRunBy(command: string | string[]): Preset | undefined {
  const commands = typeof command === 'string' ? parseShell(command) : [{ words: command }];
  const program = commands?.length === 1 ? commands[0]?.words[0] : undefined;
  return PRESETS.find((preset) => preset.program === parse(program ?? '').name);
}

/** The presets whose programs are on PATH. None is started. */
export const presetsOnPath = (env: Env) => PRESETS.filter(({ program }) => isOnPath(program, env));

/** Why a preset's program cannot be used here: `host_missing` or `host_version`. Nothing, when it can. */
export const presetProblem = (name: string, cwd: string, env: Env) =>
  programProblem(hostOf(presetOf(name).surface), cwd, env);
