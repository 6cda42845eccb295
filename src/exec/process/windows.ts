import { execFile } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import type { Env } from '../../system/env.ts';
import { findOnPath, powerShellArguments } from '../../system/programs.ts';

/**
 * Ends the children of processes that have exited by LOOPX_ENDED, each given in LOOPX_PARENTS as PID:STARTED.
 * Windows keeps a dead parent's id on its children but also reuses ids, so only those born in its lifetime count.
 */
export const END_ORPHANS = `
foreach ($parent in -split $env:LOOPX_PARENTS) {
  $id, $started = $parent -split ':'
  foreach ($child in Get-CimInstance Win32_Process -Filter "ParentProcessId = $id") {
    $born = ([DateTimeOffset]$child.CreationDate).ToUnixTimeMilliseconds()
    if ($born -ge [long]$started -and $born -le [long]$env:LOOPX_ENDED) { taskkill /pid $child.ProcessId /T /F }
  }
}`;

const runQuietly = (program: string, args: string[]) =>
  new Promise((done) => execFile(program, args, { windowsHide: true, timeout: 30_000 }, done));

/** Ends a command's processes. `taskkill` finds them only while the first one lives. */
export async function endWindowsTree(pid: number, startedAt: number, endedAt?: number): Promise<void> {
  if (endedAt === undefined) await runQuietly('taskkill', ['/pid', String(pid), '/T', '/F']);
  const variables = `$env:LOOPX_PARENTS = '${pid}:${startedAt}'; $env:LOOPX_ENDED = '${endedAt ?? Date.now()}'`;
  await runQuietly('powershell.exe', powerShellArguments(variables + END_ORPHANS));
}

/** cmd.exe would run only the first line of a command, and report that as the result of all. */
export const asOneCmdLine = (command: string) =>
  command
    .split(/\r?\n/)
    .filter((line) => line.trim())
    .join(' && ');

/**
 * A line break cannot pass through cmd.exe, which runs the .cmd shims that npm, pnpm and Yarn install. So where an
 * argument holds one, the file that the shim would start is started directly.
 */
export function withoutShim(words: string[], cwd: string, env: Env): string[] {
  const [program = '', ...args] = words;
  if (!args.some((arg) => /[\r\n]/.test(arg))) return words;
  const name = /\.cmd$/i.test(program) ? program : `${program}.cmd`;
  const shim = /[\\/]/.test(name) ? resolve(cwd, name) : !findOnPath(`${program}.exe`, env) && findOnPath(name, env);
  if (!shim || !existsSync(shim)) return words;
  const [, target] = /"%(?:~dp0|dp0%)\\([^"]+)"\s+%\*/.exec(readFileSync(shim, 'utf8')) ?? [];
  if (!target) return words;
  const file = join(dirname(shim), ...target.split('\\'));
  return /\.[cm]?js$/i.test(file) ? [process.execPath, file, ...args] : [file, ...args];
}
