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

interface Surroundings {
  /** The user's own environment. */
  env: Env;
  emptyTree: string;
}

/** Commands in a tree of ours lack the entries of PATH that lead into the user's checkout, such as their venv. */
const posixPath = ({ PATH }: Env) =>
  process.platform === 'win32'
    ? undefined
    : PATH?.split(':')
        .filter((folder) => folder.startsWith('/'))
        .join(':');

/**
 * A filter runs in the user's clone, so git-crypt finds its key there, and Git LFS its store, remote and login. Git LFS
 * gets `emptyTree` as its work tree. It takes a file's size from the disk, and would cut the agent's file short.
 */
function inUsersClone({ top, gitDir }: Repo, { env, emptyTree }: Surroundings, command: string): string {
  const isLfs = STARTS_LFS.test(command);
  const folder = isLfs ? emptyTree : top;
  const variables = {
    PATH: posixPath(env),
    GIT_DIR: gitDir,
    GIT_WORK_TREE: folder,
    GIT_CONFIG_COUNT: String(settingsIn(env).length),
    GIT_TERMINAL_PROMPT: '0',
  };
  const words = Object.entries(variables).flatMap(([name, value]) => (value ? `${name}=${shellWord(value)}` : []));
  const enter = `${LEAVE_REPOSITORY}; export ${words.join(' ')}; cd ${shellWord(folder ?? gitDir)} || exit`;
  // A submodule has a store and a remote of its own.
  return `${isLfs ? `case "$GIT_DIR" in *.git/modules/*) ;; *) ${enter} ;; esac` : enter}; ${command}`;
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

export function driverSettings(user: Repo, around: Surroundings, config: Map<string, string>): GitSetting[] {
  return [...config].flatMap(([key, value]): GitSetting[] => {
    if (value && /^filter\..+\.(clean|smudge|process)$/.test(key)) return [[key, inUsersClone(user, around, value)]];
    if (value && /^merge\..+\.driver$/.test(key)) return [[key, inEmptyFolder(user, value)]];
    return /^(filter|merge)\..+\.|^merge\.default$/.test(key) ? [[key, value]] : [];
  });
}
