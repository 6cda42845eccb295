/** What an agent may do outside the sandbox, with nobody to ask. This only prevents accidents: a check runs its code. */
import { resolve } from 'node:path';
import { isWithin } from '../../system/paths.ts';
import { parseShell, type SimpleCommand } from './shell.ts';
import type { Access } from './types.ts';

/** The git commands that a packet may ask for, and those that look at the work. None changes a remote. */
const GIT_COMMANDS = 'add commit diff fetch log merge mv restore rm show status switch'.split(' ');
const ALWAYS_ALLOWED = ['loopx', 'git loopx', ...GIT_COMMANDS.map((name) => `git ${name}`)];

/** Programs that start no others, and touch only the files that their arguments name. */
export const FILE_PROGRAMS = 'cat cd cp diff echo grep head ls mkdir mv pwd rm rmdir tail touch wc'.split(' ');

type Commands = Pick<Access, 'checks' | 'allow'>;

/** A command is allowed if it starts as one of these does. A check made of several commands allows each of them. */
const allowedCommands = ({ checks, allow }: Commands) =>
  [...ALWAYS_ALLOWED, ...checks, ...allow]
    .flatMap((line) => parseShell(line) ?? [])
    .filter(({ words }) => words.length > 0);

/** The allowed commands for a host's own rules. Those cannot hold quotes, commas or brackets, so each ends before one. */
export function allowedPrefixes(commands: Commands): string[] {
  const unparsed = [...commands.checks, ...commands.allow].filter((line) => !parseShell(line));
  const parsed = allowedCommands(commands).map(({ typed }) => typed);
  const prefixes = [...parsed, ...unparsed.map((line) => line.trim().split(/\s+/))].map((words) => {
    const end = words.findIndex((word) => !/^[\w@%+=:./-]+$/.test(word));
    return words.slice(0, end < 0 ? undefined : end).join(' ');
  });
  return [...new Set(prefixes)].filter(Boolean);
}

export type PermissionRequest =
  | { kind: 'files'; paths: string[] }
  | { kind: 'command'; command: string; cwd?: string }
  | { kind: 'tool'; server: string }
  | { kind: 'other' };

export interface Permissions extends Commands, Pick<Access, 'isConfined'> {
  cwd: string;
  writableFolders: string[];
}

function isWritable(path: string, from: string, { cwd, writableFolders }: Permissions): boolean {
  if (path.startsWith('~')) return false;
  return [cwd, ...writableFolders].some((folder) => isWithin(folder, resolve(from, path)));
}

/** The path that an argument may name. An option can hold one, as in `--target-directory=DIR` and `-t/DIR`. */
const pathIn = (argument: string) => argument.replace(/^--[\w-]*=?|^-\w*/, '');

/** Whether a pattern such as `.*` can stand for the parent folder. */
const mayMatchParent = (path: string) => /(^|\/)\.\.?[*?[]/.test(path);

function isCommandAllowed({ words, files }: SimpleCommand, from: string, permissions: Permissions): boolean {
  const staysInside = (path: string) => isWritable(path, from, permissions) && !mayMatchParent(path);
  if (!files.every((file) => file === '/dev/null' || staysInside(file))) return false;
  if (allowedCommands(permissions).some((allowed) => allowed.words.every((word, index) => word === words[index])))
    return true;
  const [program = '', ...args] = words;
  // Without a folder, `cd` goes to the home folder or the previous one.
  if (program === 'cd' && (args.length !== 1 || args[0]?.startsWith('-'))) return false;
  return FILE_PROGRAMS.includes(program) && args.map(pathIn).every(staysInside);
}

function isLineAllowed(line: string, cwd: string, permissions: Permissions): boolean {
  if (!isWritable(cwd, permissions.cwd, permissions)) return false;
  if ([...permissions.checks, ...permissions.allow].some((allowed) => allowed.trim() === line.trim())) return true;
  const commands = parseShell(line);
  // A `cd` may fail, so what follows it must be allowed in every folder that the line could be in by then.
  let folders = [resolve(permissions.cwd, cwd)];
  for (const command of commands ?? []) {
    if (folders.length > 16 || !folders.every((from) => isCommandAllowed(command, from, permissions))) return false;
    const [program, folder = '.'] = command.words;
    if (program === 'cd') folders = [...new Set(folders.flatMap((from) => [from, resolve(from, folder)]))];
  }
  return !!commands?.length;
}

/** Grants work in the work tree and the writable folders, the allowed commands, and loopx's own tools. */
export function isGranted(request: PermissionRequest, permissions: Permissions): boolean {
  if (permissions.isConfined) return true;
  switch (request.kind) {
    case 'files':
      return request.paths.length > 0 && request.paths.every((path) => isWritable(path, permissions.cwd, permissions));
    case 'command':
      return isLineAllowed(request.command, request.cwd ?? '.', permissions);
    case 'tool':
      return request.server === 'loopx';
    case 'other':
      return false;
  }
}
