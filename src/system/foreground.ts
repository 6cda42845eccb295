// biome-ignore lint/style/noRestrictedImports: `ps` is the system's own program, and is given nothing of the project
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';

/** This process's group, and the group that its terminal takes keys for. */
function processGroups(): (string | undefined)[] {
  if (process.platform !== 'linux') {
    const { stdout } = spawnSync('ps', ['-o', 'pgid=', '-o', 'tpgid=', '-p', String(process.pid)], {
      encoding: 'utf8',
    });
    return (stdout ?? '').trim().split(/\s+/);
  }
  const stat = readFileSync('/proc/self/stat', 'utf8');
  const [, , own, , , ofTerminal] = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  return [own, ofTerminal];
}

/** Whether keys can be read. A background job that tries is suspended by the system. */
export function isInForeground(): boolean {
  if (process.platform === 'win32') return true;
  const [own, ofTerminal] = processGroups();
  return own === ofTerminal;
}
