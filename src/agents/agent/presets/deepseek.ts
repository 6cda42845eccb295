import type { Preset } from '../preset.ts';

/** DeepSeek Harness prints only its last message, as plain text. */
export const deepseekPreset: Preset = {
  name: 'dsh',
  surface: 'deepseek-harness',
  program: 'dsh',
  keyVariables: ['DEEPSEEK_API_KEY'],
  reportsCost: false,
  command: () => ({ argv: ['dsh', '--profile', 'headless'], packet: 'argument' }),
};
