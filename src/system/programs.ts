import { accessSync, constants, statSync } from 'node:fs';
import { delimiter, isAbsolute, join } from 'node:path';
import type { Env } from './env.ts';

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/** The path of a file on PATH that may be run. On Windows the name includes its extension. */
export const findOnPath = (name: string, env: Env): string | undefined =>
  (env.PATH ?? env.Path ?? '')
    .split(delimiter)
    .filter((folder) => isAbsolute(folder))
    .map((folder) => join(folder, name))
    .find(isProgram);

/** Whether a program can be started: by its full path, or from a folder of PATH. */
export const isOnPath = (program: string, env: Env): boolean =>
  (process.platform === 'win32' ? ['', '.exe', '.cmd', '.bat'] : ['']).some((ending) =>
    isAbsolute(program) ? isProgram(program + ending) : findOnPath(program + ending, env),
  );

/**
 * The program to start for a name. On Windows it is the full path from PATH, since Windows would otherwise look in the
 * working folder first, where a project could hold a program of that name.
 */
export const programNamed = (name: string, env: Env, platform = process.platform) =>
  (platform === 'win32' && findOnPath(`${name}.exe`, env)) || name;

/** The arguments with which PowerShell runs a script. Encoded, it needs no quoting. */
export const powerShellArguments = (script: string) => [
  '-NoProfile',
  '-NonInteractive',
  '-EncodedCommand',
  Buffer.from(script, 'utf16le').toString('base64'),
];
