import { CONFIG_PATH, type LoadedConfig } from '../../app/config/loaded.ts';
import { parseConfig } from '../../app/config/parse.ts';
import type { Repository } from '../port/repository.ts';

export type DefaultConfig = () => Promise<LoadedConfig>;

/**
 * The config on the default branch, asked for once and only when needed. What may be spent and merged is never taken
 * from the work tree, where a runner's sync would find whatever its agent had written.
 */
export function defaultConfigOf(repository: Repository): DefaultConfig {
  let loaded: Promise<LoadedConfig> | undefined;
  const load = async () => {
    const text = await repository.file(CONFIG_PATH);
    return text === undefined ? { config: {}, digests: [] } : parseConfig(text.replace(/^\ufeff/, ''));
  };
  return () => {
    loaded ??= load();
    return loaded;
  };
}
