import { timeoutOf } from '../../core/checks.ts';
import { invalid } from '../../core/errors.ts';
import { FORGE_NAMES } from '../../core/forge.ts';
import { hostProblem } from '../../core/sandbox.ts';
import { parseGlob, requireValidGlob } from '../../core/scope.ts';
import { durationMs } from '../../core/time.ts';
import format from '../../generated/config.ts';
import { digest } from '../../system/digest.ts';
import { TypedFile } from '../input/typed-file.ts';
import { CONFIG_PATH, type LoadedConfig } from './loaded.ts';

/** A check without `report` adds nothing to its digest. The empty line tells these globs from those of `files`. */
const reportLines = ({ report = [] }: { report?: string[] }) => (report.length ? ['', ...report] : []);

export function parseConfig(text: string): LoadedConfig {
  const file = new TypedFile(format, CONFIG_PATH, text, 'invalid_config');
  const config = file.value;
  const reject = (path: string[], message: string) => file.locate(invalid('invalid_config', message), path);
  const validate = (path: string[], value: string | undefined, check: (value: string) => unknown) => {
    try {
      if (value) check(value);
    } catch (error) {
      throw file.locate(error, path);
    }
  };
  const checkTimeout = (path: string[], timeout?: string) => validate([...path, 'timeout'], timeout, durationMs);
  const storedGlobs = (path: string[], typed: string[]) => {
    const globs = typed.map(parseGlob);
    for (const glob of globs) validate(path, glob || '!', requireValidGlob);
    return globs;
  };
  for (const [name, check] of Object.entries(config.checks ?? {})) {
    if (check.files) check.files = storedGlobs(['checks', name, 'files'], check.files);
    const stray = check.report?.find((glob) => /^(?:$|[!/\\~]|[A-Za-z]:)|(?:^|\/)\.\.(?:\/|$)/.test(glob));
    if (stray !== undefined)
      throw reject(['checks', name, 'report'], `report must name files in the work tree, and "${stray}" does not.`);
  }
  if (config.allow_credentials) config.allow_credentials = storedGlobs(['allow_credentials'], config.allow_credentials);
  const strayHost = config.sandbox?.hosts?.map(hostProblem).find(Boolean);
  if (strayHost) throw reject(['sandbox', 'hosts'], strayHost);
  validate(['stall'], config.stall, durationMs);
  if (typeof config.setup === 'object') checkTimeout(['setup'], config.setup.timeout);
  if (typeof config.build === 'object') checkTimeout(['build'], config.build.timeout);
  const agents = (['with', 'acp', 'run'] as const).filter((key) => config.agent?.[key]?.length);
  if (agents.length > 1) throw reject(['agent'], `agent has ${agents.join(' and ')}. Keep one of them.`);
  for (const group of ['checks', 'notify'] as const)
    for (const [name, { timeout }] of Object.entries(config[group] ?? {})) checkTimeout([group, name], timeout);
  for (const name of ['agent', 'before_turn', 'publish'] as const) checkTimeout([name], config[name]?.timeout);
  for (const name of ['before_turn', 'publish'] as const) {
    const step = config[name];
    if (step && !step.use === !step.run) throw reject([name], `${name} needs either "use: git" or "run: COMMAND".`);
  }
  if (config.publish?.use && !config.before_turn)
    throw reject(['publish'], 'The built-in publish needs a branch to push. Add "before_turn: { use: git }".');
  const taken = FORGE_NAMES.find((name) => config.notify?.[name]);
  if (taken)
    throw reject(
      ['notify', taken],
      `The channel name ${taken} is taken by \`loopx ${taken} sync\`. Rename the notifier.`,
    );
  // The digest is of the meaning, so that a comment or another spelling of the timeout unpins nothing.
  const digests = Object.entries(config.checks ?? {}).map(([name, check]): [string, string] => [
    name,
    digest([check.run.trim(), timeoutOf(check), ...(check.files ?? []), ...reportLines(check)].join('\n')),
  ]);
  return { config, digests };
}
