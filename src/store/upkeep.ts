import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Repo } from './repo.ts';

/** Git samples one of its 256 object folders in the same way. */
const LOOSE_OBJECTS = 1024;

/** Each transition leaves about ten loose objects, and plumbing never packs them. So git's own upkeep is started, unless the user turned it off. */
export function tidyUp({ git, commonDir, config }: Repo) {
  const sample = join(commonDir, 'objects', '17');
  if (config.get('gc.auto') === '0' || !existsSync(sample) || readdirSync(sample).length <= LOOSE_OBJECTS / 256) return;
  git.background(['-c', `gc.auto=${LOOSE_OBJECTS}`, 'gc', '--auto', '--quiet']);
}
