import type { Config } from '../../core/model.ts';

export const CONFIG_PATH = '.loopx/config.yaml';

export interface LoadedConfig {
  config: Config;
  /** The digest of each check's definition. */
  digests: [name: string, digest: string][];
}
