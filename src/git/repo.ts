import { existsSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { invalid } from '../core/errors.ts';
import { storageError } from '../system/storage-error.ts';
import { type Git, gitMessage } from './git.ts';
import { isOn, withoutConfiguredHooks } from './settings.ts';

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
  /** The git settings that loopx reads, in git's order. A key can come more than once. */
  settings: [key: string, value: string][];
  /** The value in force for each of those keys. Git gives the names of sections and keys in lower case. */
  config: Map<string, string>;
  remotes: string[];
}

const SETTINGS_READ = '^(user|remote|url|branch|commit|fetch|transfer|push|hook|gc|lfs|loopx|extensions)\\.';

/** Reads what `git config -z` lists. */
export const parseSettings = (listing = '') =>
  listing
    .split('\0')
    .filter(Boolean)
    .map((entry): [key: string, value: string] => {
      const [key = '', ...value] = entry.split('\n');
      return [key, value.length > 0 ? value.join('\n') : 'true'];
    });

export async function openRepo(git: Git): Promise<Repo> {
  if (!existsSync(git.cwd))
    throw invalid('not_a_repository', `The folder ${git.cwd} does not exist.`, 'loopx -C DIR status');
  const [paths, listing] = await Promise.all([
    git.run([
      'rev-parse',
      '--path-format=absolute',
      '--git-dir',
      '--git-common-dir',
      '--is-inside-work-tree',
      '--show-cdup',
    ]),
    git.maybe(['config', '-z', '--get-regexp', SETTINGS_READ]),
  ]);
  if (!paths.ok) {
    const why = /not a git repository/.test(paths.stderr)
      ? `${git.cwd} is not in a git repository.`
      : gitMessage(paths.stderr);
    throw invalid('not_a_repository', why, 'git init', 'loopx -C DIR status');
  }
  const [gitDir = '', commonDir = '', inside, up = ''] = paths.stdout.toString().split('\n');
  const settings = parseSettings(listing);
  const config = new Map<string, string>();
  // The last value of a key counts, except that git fetches from a remote's first URL.
  for (const [key, value] of settings) if (!config.has(key) || !/^remote\..+\.url$/.test(key)) config.set(key, value);
  const top = inside === 'true' ? resolve(realpathSync.native(git.cwd), up) : undefined;
  const remotes = [...config.keys()].flatMap((key) => /^remote\.(.+)\.url$/.exec(key)?.[1] ?? []);
  const atTop = git.at(top ?? git.cwd, withoutConfiguredHooks(config.keys()));
  return { git: atTop, top, gitDir, commonDir, home: join(commonDir, 'loopx'), settings, config, remotes };
}

/** `origin`, or the only remote there is. */
export const defaultRemote = ({ remotes }: Repo) =>
  remotes.includes('origin') ? 'origin' : remotes.length === 1 ? remotes[0] : undefined;

export const isPartial = ({ config }: Repo) =>
  [...config.keys()].some((key) => /^remote\..+\.promisor$|^extensions\.partialclone$/.test(key));

/**
 * Flags with which a partial clone fetches new commits whole, since their files would otherwise come one by one. Where
 * git checks what it fetches, it would refuse such a commit for naming older files that the clone has left out.
 */
export const withAllFiles = (repo: Repo): string[] =>
  isPartial(repo) && !isOn(repo.config.get('fetch.fsckobjects') ?? repo.config.get('transfer.fsckobjects'))
    ? ['--no-filter']
    : [];

export const isShallow = ({ commonDir }: Repo) => existsSync(join(commonDir, 'shallow'));

function contentOf(file: string): string | undefined {
  try {
    return readFileSync(file, 'utf8');
  } catch {
    return undefined;
  }
}

/** Reads one ref again and again. It starts git only when the ref has no file of its own, and may have changed. */
export class RefReader {
  private last?: { version: string; commit: string | undefined };

  constructor(
    private readonly repo: Repo,
    private readonly ref: string,
  ) {}

  async read(): Promise<string | undefined> {
    const { repo, ref } = this;
    const loose = contentOf(join(repo.commonDir, ref));
    if (loose && /^[0-9a-f]{40,64}\n$/.test(loose)) return loose.trimEnd();
    const packed = statSync(join(repo.commonDir, 'packed-refs'), { throwIfNoEntry: false });
    const version = JSON.stringify([
      loose,
      packed?.ino,
      packed?.mtimeMs,
      contentOf(join(repo.commonDir, 'reftable', 'tables.list')),
    ]);
    if (this.last?.version !== version) this.last = { version, commit: (await readRefs(repo, [ref])).get(ref) };
    return this.last.commit;
  }
}

/** One field of some refs, by full name. Git only warns of a damaged ref, which must not pass for a missing one. */
export async function readRefs({ git }: Repo, refs: string[], format = '%(objectname)'): Promise<Map<string, string>> {
  const { ok, stdout, stderr } = await git.run(['for-each-ref', `--format=%(refname) ${format}`, ...refs]);
  if (!ok || stderr.includes('ignoring broken ref')) throw storageError(gitMessage(stderr));
  return new Map([...stdout.toString().matchAll(/^(\S+) (.*)$/gm)].map(([, ref = '', value = '']) => [ref, value]));
}
