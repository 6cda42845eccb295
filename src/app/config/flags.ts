/** How `--test`, `--setup`, `--build` and `--with` change the config file, for `loopx run` and `github setup` alike. */
import { type Config, given, same } from '../../core/model.ts';
import { required } from '../../core/text.ts';
import { commandOf, PREPARATIONS } from '../../workspace/installs/setup.ts';
import { presetNames } from './agent-needs.ts';

export type ConfigEdit = [path: string[], value: unknown];

/** A flag that repeats what the config says changes nothing. */
export function editsForFlags(
  flags: { test?: string; setup?: string; build?: string; with?: string[] },
  config: Config,
): ConfigEdit[] {
  const edits: ConfigEdit[] = [];
  const test = flags.test === undefined ? undefined : required(flags.test, '--test');
  if (test && test !== config.checks?.test?.run.trim()) edits.push([['checks', 'test', 'run'], test]);
  for (const name of PREPARATIONS) {
    const run = flags[name] === undefined ? undefined : required(flags[name], `--${name}`);
    if (run && run !== commandOf(config, name)?.run.trim()) edits.push([[name], { ...commandOf(config, name), run }]);
  }
  const presets = presetNames(flags.with ?? []);
  if (presets.length && !same(presets, config.agent?.with))
    edits.push([['agent'], given({ ...config.agent, run: undefined, acp: undefined, with: presets })]);
  return edits;
}
