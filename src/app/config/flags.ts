/** How `--test`, `--setup`, `--build` and `--with` change the config file, for `loopx run` and `github setup` alike. */
import { type Config, same } from '../../core/model.ts';
import { required } from '../../core/text.ts';
import { commandOf, PREPARATIONS } from '../../workspace/installs/setup.ts';
import { withPresets } from './agents.ts';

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
  const agent = flags.with?.length ? withPresets(config.agent, flags.with) : undefined;
  if (agent && !same(agent, config.agent)) edits.push([['agent'], agent]);
  return edits;
}
