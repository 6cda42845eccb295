import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { invalid } from '../core/errors.ts';
import { storageError } from '../system/storage-error.ts';
import { type Git, gitMessage } from './git.ts';

export interface Repo {
  /** Runs at the top of the work tree. */
  git: Git;
  /** The top of the work tree. A bare repository has none. */
  top?: string;
  /** This work tree's own git directory. */
  gitDir: string;
  /** The git directory that all work trees share. */
  commonDir: string;
  /** Our folder in it, for the cache and the lock. */
  home: string;
  /** Git's settings for users, remotes, branches, upkeep and loopx. */
  config: Map<string, string>;
  remotes: string[];
}

export async function openRepo(git: Git): Promise<Repo> {
  if (!existsSync(git.cwd))
    throw invalid('not_a_repository', `The folder ${git.cwd} does not exist.`, 'loopx -C DIR status');
  const [paths, settings] = await Promise.all([
    git.run([
      'rev-parse',
      '--path-format=absolute',
      '--git-dir',
      '--git-common-dir',
      '--is-inside-work-tree',
      '--show-cdup',
    ]),
    git.maybe(['config', '-z', '--get-regexp', '^(user|remote|branch|gc|loopx|extensions)\\.']),
  ]);
  if (!paths.ok) {
    const why = /not a git repository/.test(paths.stderr)
      ? `${git.cwd} is not in a git repository.`
      : gitMessage(paths.stderr);
    throw invalid('not_a_repository', why, 'git init', 'loopx -C DIR status');
  }
  const [gitDir = '', commonDir = '', inside, up = ''] = paths.stdout.toString().split('\n');
  const config = new Map<string, string>();
  for (const entry of settings?.split('\0') ?? []) {
    const [key = '', ...value] = entry.split('\n');
    config.set(key, value.join('\n'));
  }
  const top = inside === 'true' ? resolve(realpathSync(git.cwd), up) : undefined;
  const remotes = [...config.keys()].flatMap((key) => /^remote\.(.+)\.url$/.exec(key)?.[1] ?? []);
  return { git: top ? git.at(top) : git, top, gitDir, commonDir, home: join(commonDir, 'loopx'), config, remotes };
}

/** `origin`, or the only remote there is. */
export const defaultRemote = ({ remotes }: Repo) =>
  remotes.includes('origin') ? 'origin' : remotes.length === 1 ? remotes[0] : undefined;

export const isPartial = ({ config }: Repo) =>
  [...config.keys()].some((key) => /^remote\..+\.promisor$|^extensions\.partialclone$/.test(key));

export const isShallow = ({ commonDir }: Repo) => existsSync(join(commonDir, 'shallow'));

/** The commit at a ref that lies in a file of its own. That takes no process, and is where git looks first too. */
export function looseRef({ commonDir }: Repo, ref: string): string | undefined {
  try {
    return /^([0-9a-f]{40,64})\n$/.exec(readFileSync(join(commonDir, ref), 'utf8'))?.[1];
  } catch {
    return undefined;
  }
}

/** One field of some refs, by full name. Git only warns of a damaged ref, which must not pass for a missing one. */
export async function readRefs({ git }: Repo, refs: string[], format = '%(objectname)'): Promise<Map<string, string>> {
  const { ok, stdout, stderr } = await git.run(['for-each-ref', `--format=%(refname) ${format}`, ...refs]);
  if (!ok || stderr.includes('ignoring broken ref')) throw storageError(gitMessage(stderr));
  return new Map([...stdout.toString().matchAll(/^(\S+) (.*)$/gm)].map(([, ref = '', value = '']) => [ref, value]));
}
