/** What the user's own clone does when they commit. Work is committed elsewhere, so all of it is carried over. */

import { mkdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { secretsInFile } from '../../core/secret-values.ts';
import { isSecretName } from '../../core/secrets.ts';
import { Git } from '../../git/git.ts';
import { lfsStoreOf } from '../../git/lfs.ts';
import { parseSettings, type Repo } from '../../git/repo.ts';
import { asConfigFile, type GitSetting } from '../../git/settings.ts';
import type { Env } from '../../system/env.ts';
import { replaceFile, statsOf } from '../../system/files.ts';
import { driverSettings } from './drivers.ts';
import { readUserHooks, type UserHooks } from './hook-files.ts';
import { preCommitStore, pythonFolders, withStore } from './pre-commit.ts';

export interface UserGit {
  /** For loopx's own git, outside the sandbox. */
  settings: GitSetting[];
  /** The filters that the config names, and whether each has a command that stores a file. */
  filters: Map<string, boolean>;
  hooks: UserHooks;
  /** What hooks and an agent's own git read outside their tree. */
  read: string[];
  /** Files for the `.git` folder of each tree. `config` is added to the one that it has. */
  innerFiles: Map<string, string | Buffer>;
}

const LINE_ENDS = /^core\.(autocrlf|eol|whitespace)$/;
/** Git's own sections. They name remotes, logins and programs, none of which is for a hook in a tree of ours. */
const OWN_SECTIONS =
  /^(alias|branch|commit|core|credential|diff|extensions|filter|gc|gpg|http|imap|include|includeif|index|feature|lfs|loopx|maintenance|merge|remote|safe|sendemail|submodule|tag|url)\./;

/** A hook may read settings of its own, as git-secrets does. An agent can read them too, so none may hold a secret. */
const isForHooks = ([key, value]: GitSetting) =>
  !OWN_SECTIONS.test(key) &&
  !/\p{Cc}/u.test(value) &&
  !isSecretName(key.slice(key.lastIndexOf('.') + 1)) &&
  secretsInFile('config', `value = ${value}`).length === 0;

const textOf = (file: string | undefined) => (file && statsOf(file)?.isFile() ? readFileSync(file, 'utf8') : '');

/** An agent's own git can use Git LFS. It finds the user's store beside the objects that it borrows. */
function shareLfsStore(user: Repo, clone: string) {
  const link = join(clone, 'lfs', 'objects');
  if (statsOf(link)) return;
  mkdirSync(dirname(link), { recursive: true });
  rmSync(link, { force: true });
  symlinkSync(lfsStoreOf(user), link, 'junction');
}

/** Reads the user's clone, and gives the private one, at `clone`, its excludes and attributes. */
export async function adoptUserGit(user: Repo, env: Env, clone: string): Promise<UserGit> {
  // Without the settings that loopx gives every git, which turn hooks off.
  const asTyped = new Git(user.git.cwd, { ...env, GIT_DIR: user.gitDir }, { silenceMs: 0 }, []);
  const all = parseSettings(await asTyped.text(['config', '-z', '--list']));
  const config = new Map(all);
  const pathAt = (key: string) => {
    const path = config.get(key)?.replace(/^~(?=\/)/, () => env.HOME ?? '~');
    return path && resolve(user.git.cwd, path);
  };
  const hooks = await readUserHooks(user, pathAt('core.hookspath') || undefined);
  const [exclude = '', attributes = ''] = ['exclude', 'attributes'].map((name) => {
    const text = textOf(join(user.commonDir, 'info', name));
    if (text !== textOf(join(clone, 'info', name))) replaceFile(join(clone, 'info', name), text);
    return text;
  });

  const lineEnds = [...config].filter(([key]) => LINE_ENDS.test(key));
  const paths = ['core.excludesfile', 'core.attributesfile'].flatMap((key): GitSetting[] =>
    pathAt(key) ? [[key, pathAt(key) as string]] : [],
  );
  const filters = new Map(
    [...config.keys()].flatMap((key) => {
      const name = /^filter\.(.+)\.\w+$/.exec(key)?.[1];
      return name
        ? [[name, !!(config.get(`filter.${name}.clean`) || config.get(`filter.${name}.process`))] as const]
        : [];
    }),
  );
  const emptyTree = join(clone, 'lfs-work-tree');
  if (filters.get('lfs')) {
    shareLfsStore(user, clone);
    replaceFile(join(emptyTree, '.lfsconfig'), textOf(user.top && join(user.top, '.lfsconfig')));
  }

  const store = preCommitStore(env);
  const usualExcludes = join(env.XDG_CONFIG_HOME || join(env.HOME ?? '', '.config'), 'git', 'ignore');
  const inner: GitSetting[] = [
    ...lineEnds,
    ...[...config].filter(([key]) => key.startsWith('filter.lfs.')),
    ...(hooks.names.size > 0 ? all.filter(isForHooks) : []),
    ...(hooks.path ? [['core.hooksPath', hooks.path] as GitSetting] : []),
  ];
  return {
    settings: [...lineEnds, ...paths, ...driverSettings(user, { env, emptyTree }, config)],
    filters,
    hooks,
    read: [
      ...[...hooks.files.values()].flatMap(pythonFolders),
      ...(store ? [store] : []),
      ...(filters.get('lfs') ? [join(clone, 'lfs'), lfsStoreOf(user)] : []),
    ],
    innerFiles: new Map<string, string | Buffer>([
      ...[...hooks.files].map(([path, hook]) => [path, withStore(hook, store)] as const),
      ['config', asConfigFile(inner)],
      ['info/exclude', `${textOf(pathAt('core.excludesfile') || usualExcludes)}\n${exclude}`],
      ['info/attributes', attributes],
    ]),
  };
}

/** The files of a tree's `.git` folder, with those that come from the user's clone. */
export const withUserGit = (files: Map<string, string | Buffer>, { innerFiles }: UserGit) =>
  new Map([...files, ...innerFiles, ['config', `${files.get('config')}${innerFiles.get('config')}`]]);
