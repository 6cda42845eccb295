import { execFile } from 'node:child_process';
import { constants, mkdtempSync, openSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';

/** The two descriptors of a pipe. Whoever takes it closes both. */
export interface Pipe {
  read: number;
  write: number;
}

const BATCH = 16;
const spare: Pipe[] = [];
let making: Promise<void> | undefined;
let available = process.platform === 'linux';

/** Node cannot make a pipe, so one `mkfifo` makes several, whose names are removed once they are open. */
async function makePipes() {
  const folder = mkdtempSync(join(tmpdir(), 'loopx-pipes-'));
  try {
    const paths = Array.from({ length: BATCH }, (_, index) => join(folder, String(index)));
    await promisify(execFile)('mkfifo', paths);
    for (const path of paths) {
      const read = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
      spare.push({ read, write: openSync(path, constants.O_WRONLY) });
    }
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/**
 * A real pipe for a command's output. Node's own are sockets, and Linux cannot open a socket by name, so that
 * `echo > /dev/stderr` would fail. Returns nothing on other systems, or where no pipe can be made.
 */
export async function takePipe(): Promise<Pipe | undefined> {
  while (available && spare.length === 0) {
    making ??= makePipes()
      .catch(() => {
        available = false;
      })
      .finally(() => {
        making = undefined;
      });
    await making;
  }
  return spare.pop();
}
