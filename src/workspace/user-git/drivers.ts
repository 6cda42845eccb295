/**
 * The filters and merge drivers of the user's git config, as the private clone runs them. They run outside the sandbox,
 * so none of them is started among an agent's files, where `./clean.sh` would be the agent's script.
 */

import { resolve } from 'node:path';
import { shellWord } from '../../core/text.ts';
import type { Repo } from '../../git/repo.ts';
import { type GitSetting, settingsIn } from '../../git/settings.ts';
import type { Env } from '../../system/env.ts';
import { statsOf } from '../../system/files.ts';

const LEAVE_REPOSITORY =
  'unset GIT_DIR GIT_WORK_TREE GIT_COMMON_DIR GIT_INDEX_FILE GIT_OBJECT_DIRECTORY GIT_ALTERNATE_OBJECT_DIRECTORIES';
const STARTS_LFS = /^(?:"?(?:\/|\w:)[^"']*[/\\])?git[- ]lfs\b/;

/** Commands in a tree of ours lack the entries of PATH that lead into the user's checkout, such as their venv. */
const posixPath = ({ PATH }: Env) =>
  process.platform === 'win32'
    ? undefined
    : PATH?.split(':')
        .filter((folder) => folder.startsWith('/'))
        .join(':');

/** A filter runs in the user's clone, so git-crypt finds its key there, and Git LFS its store, remote and login. */
function inUsersClone({ top, gitDir }: Repo, env: Env, command: string): string {
  const variables = {
    PATH: posixPath(env),
    GIT_DIR: gitDir,
    GIT_WORK_TREE: top,
    GIT_CONFIG_COUNT: String(settingsIn(env).length),
  };
  const words = Object.entries(variables).flatMap(([name, value]) => (value ? `${name}=${shellWord(value)}` : []));
  const enter = `${LEAVE_REPOSITORY}; export ${words.join(' ')} GIT_TERMINAL_PROMPT=0`;
  // Git LFS stays where it is, since it takes a file's size from the disk. A submodule has a store of its own.
  return STARTS_LFS.test(command)
    ? `case "$GIT_DIR" in *.git/modules/*) ;; *) ${enter} ;; esac; ${command}`
    : `${enter}; cd ${shellWord(top ?? gitDir)} || exit; ${command}`;
}

/** A merge driver may write to the path that it merges, so it runs in an empty folder. Its scripts are the user's. */
function inEmptyFolder({ top }: Repo, command: string): string {
  const usersFile = (word: string, quote: string, path: string) =>
    top && statsOf(resolve(top, path))?.isFile() && (quote || /[./]/.test(path)) ? shellWord(resolve(top, path)) : word;
  const moved = command
    .replace(/(?<!\S)(["']?)([\w.][\w./@-]{0,200})\1(?!\S)/g, usersFile)
    .replace(/(["']?)%([OAB])\1/g, '"$loopx_$2"');
  const files = ['O', 'A', 'B'].map((name) => `loopx_${name}="$PWD"/%${name}`).join(' ');
  const enter = `${LEAVE_REPOSITORY}; loopx_folder=$(mktemp -d) && cd "$loopx_folder" || exit`;
  return `${files}; ${enter}; (${moved}\n); loopx_exit=$?; rm -rf "$loopx_folder"; exit $loopx_exit`;
}

export function driverSettings(user: Repo, env: Env, config: Map<string, string>): GitSetting[] {
  return [...config].flatMap(([key, value]): GitSetting[] => {
    if (value && /^filter\..+\.(clean|smudge|process)$/.test(key)) return [[key, inUsersClone(user, env, value)]];
    if (value && /^merge\..+\.driver$/.test(key)) return [[key, inEmptyFolder(user, value)]];
    return /^(filter|merge)\..+\.|^merge\.default$/.test(key) ? [[key, value]] : [];
  });
}
