import { accessSync, constants, mkdtempSync, rmSync, statfsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const IN_MEMORY = '/dev/shm';

/** Linux's file system in memory, if it is large enough and lets hooks run. Containers often have a small one that does not. */
export function scratchInMemory() {
  let probe;
  try {
    const { bavail, bsize } = statfsSync(IN_MEMORY);
    probe = mkdtempSync(join(IN_MEMORY, 'loopx-probe-'));
    writeFileSync(join(probe, 'hook'), '', { mode: 0o755 });
    accessSync(join(probe, 'hook'), constants.X_OK);
    return bavail * bsize > 2 * 2 ** 30 ? IN_MEMORY : undefined;
  } catch {
    return undefined;
  } finally {
    if (probe) rmSync(probe, { recursive: true });
  }
}
