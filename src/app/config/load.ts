import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Repo } from '../../git/repo.ts';
import { readCache, writeCache } from '../../store/cache.ts';
import { readUserFile } from '../../system/user-file.ts';
import type { LoadedConfig } from './loaded.ts';
import { CONFIG_PATH } from './loaded.ts';

/** Every command needs the config to find the state, so its parsed form is cached by its text. */
export async function loadConfig({ top, home }: Repo): Promise<LoadedConfig> {
  const file = top && join(top, CONFIG_PATH);
  if (!file || !existsSync(file)) return { config: {}, digests: [] };
  const text = readUserFile(file, CONFIG_PATH);
  const key = `${JSON.stringify(text)}\n`;
  const cached = readCache(join(home, 'config'));
  if (cached?.startsWith(key)) return JSON.parse(cached.slice(key.length));
  const loaded = (await import('./parse.ts')).parseConfig(text);
  writeCache(join(home, 'config'), key + JSON.stringify(loaded));
  return loaded;
}
