import { timeoutOf } from '../core/checks.ts';
import format from '../generated/config.ts';
import { digest } from '../store/commit.ts';
import { CONFIG_PATH, type LoadedConfig } from './config.ts';
import { TypedFile } from './typed-file.ts';

export function parseConfig(text: string): LoadedConfig {
  const file = new TypedFile(format, CONFIG_PATH, text, 'invalid_config');
  const config = file.value;
  for (const group of ['checks', 'notify'] as const) {
    for (const [name, command] of Object.entries(config[group] ?? {})) {
      try {
        timeoutOf(command);
      } catch (error) {
        throw file.locate(error, [group, name, 'timeout']);
      }
    }
  }
  // The digest is of the meaning, so that a comment or another spelling of the timeout unpins nothing.
  const digests = Object.entries(config.checks ?? {}).map(([name, check]): [string, string] => [
    name,
    digest(`${check.run.trim()}\n${timeoutOf(check)}`),
  ]);
  return { config, digests };
}
