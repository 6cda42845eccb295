/** A preset with its model, as `--with` and the config name it: `claude`, or `claude:opus`. */

import { invalid } from '../core/errors.ts';
import { unique } from '../core/model.ts';
import { clip } from '../core/text.ts';
import { presetOf } from './catalog.ts';
import type { DrivenAgent } from './drivers/driver.ts';
import type { AgentSpec, PresetAgent } from './turn/types.ts';

/** A model's name goes onto a command line, where it must not be taken for a flag. */
export const MODEL_NAME = /^[\w@~][\w.:/@~+=#[\]-]{0,199}$/;

/** The model keeps its letter case and any further colons, as in `opencode:ollama/Qwen3:8b`. */
export function presetAgent(typed: string): PresetAgent {
  const [name = '', ...rest] = typed.split(':');
  const { name: preset, modelFlag } = presetOf(name);
  if (rest.length === 0) return { preset };
  const model = rest.join(':').trim();
  const refuse = (why: string) =>
    invalid('invalid_input', `${JSON.stringify(clip(typed, 80))} ${why}`, 'loopx host list');
  if (!MODEL_NAME.test(model)) throw refuse(`names no model. Write ${preset}:MODEL, or ${preset} for its usual one.`);
  if (!modelFlag) throw refuse(`cannot be used, since ${preset} takes its model only from its own settings.`);
  return { preset, model };
}

/** The presets of some agents, each once. */
export const presetsAmong = (agents: (AgentSpec | DrivenAgent)[]) =>
  unique(agents.flatMap((spec) => ('preset' in spec ? presetOf(spec.preset) : [])));

export const nameOfPreset = ({ preset, model }: PresetAgent) => (model ? `${preset}:${model}` : preset);
