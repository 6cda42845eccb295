/**
 * The `.git` folder of a tree: a repository of its own for whatever runs there, which borrows the objects of another.
 * An agent may do anything to it. So loopx starts no git in it, reads it only as data, and writes it anew for each commit.
 */

import {
  copyFileSync,
  cpSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import type { Repo } from '../../git/repo.ts';
import { statsOf } from '../../system/files.ts';
import { filesUnder, isBehindLink, stampOf } from '../walk.ts';

/** What a `setup` changes when it installs hooks. */
const SET_UP = ['config', 'hooks'];
const USUAL_FOLDERS = ['', 'hooks', 'info', 'objects', 'objects/info', 'refs', 'refs/heads'];
const ALTERNATES = 'objects/info/alternates';
const LARGEST_READ = 32 * 2 ** 20;
const OID = /^(?:[0-9a-f]{40}|[0-9a-f]{64})$/;

/** The files with which the repository of a tree starts, by their paths in it. `refs` is the text of `packed-refs`. */
export function innerRepositoryFiles(
  { commonDir, config }: Repo,
  { refs = '', objects = join(commonDir, 'objects') },
): Map<string, string | Buffer> {
  const format = config.get('extensions.objectformat');
  const ofThisDisk = /^\s*(filemode|symlinks|ignorecase|precomposeunicode) = \w+$/gm;
  const settings = [
    '[core]',
    `\trepositoryformatversion = ${format ? 1 : 0}`,
    ...(readFileSync(join(commonDir, 'config'), 'utf8').match(ofThisDisk) ?? []),
    ...(format ? ['[extensions]', `\tobjectformat = ${format}`] : []),
    '[gc]\n\tauto = 0\n[maintenance]\n\tauto = false\n',
  ];
  const files = new Map<string, string | Buffer>([
    ['config', settings.join('\n')],
    [ALTERNATES, `${objects}\n`],
    ['packed-refs', refs],
  ]);
  if (existsSync(join(commonDir, 'shallow'))) files.set('shallow', readFileSync(join(commonDir, 'shallow')));
  return files;
}

export interface Position {
  commit?: string;
  /** Without one, HEAD is detached. */
  branch?: string;
  /** The other side of a merge that is under way. */
  merging?: string;
}

export class InnerRepository {
  readonly folder: string;
  private indexStamp?: string;

  constructor(
    private readonly top: string,
    /** loopx's own git directory for the tree. It has the index, and keeps what `setup` installed. */
    private readonly outer: string,
    private readonly seed: Map<string, string | Buffer>,
  ) {
    this.folder = join(top, '.git');
  }

  /** With `withoutSetup`, it holds nothing that the project's code has written. */
  write({ commit, branch, merging }: Position, { ignored = '', withoutSetup = false } = {}) {
    this.empty();
    const files = new Map(this.seed);
    files.set('HEAD', commit && !branch ? `${commit}\n` : `ref: refs/heads/${branch ?? 'main'}\n`);
    if (commit && branch) files.set(`refs/heads/${branch}`, `${commit}\n`);
    if (merging) files.set('MERGE_HEAD', `${merging}\n`);
    files.set('info/exclude', `${files.get('info/exclude') ?? ''}\n${ignored}`);
    for (const folder of ['refs/heads', 'hooks']) mkdirSync(join(this.folder, folder), { recursive: true });
    for (const [path, content] of files) {
      mkdirSync(dirname(join(this.folder, path)), { recursive: true });
      writeFileSync(join(this.folder, path), content, { mode: path.startsWith('hooks/') ? 0o755 : 0o644 });
    }
    const [from, to] = [join(this.outer, 'index'), join(this.folder, 'index')];
    if (existsSync(from)) {
      copyFileSync(from, to);
      // Git distrusts entries as new as the index itself. A newer copy would hide an edit made in that same instant.
      const written = Math.floor(statSync(from).mtimeMs / 1000);
      utimesSync(to, written, written);
    }
    this.indexStamp = stampOf(to);
    if (!withoutSetup) copySetUp(join(this.outer, 'set-up'), this.folder);
  }

  /** Removes everything but the folders that every repository has, since making those again takes time. */
  private empty(path = '') {
    const place = join(this.folder, path);
    const stats = USUAL_FOLDERS.includes(path) ? statsOf(place, lstatSync) : undefined;
    if (!stats?.isDirectory() || (stats.mode & 0o700) !== 0o700) rmSync(place, { recursive: true, force: true });
    else for (const name of readdirSync(place)) this.empty(path ? `${path}/${name}` : name);
  }

  /** Keeps the settings and hooks as they are now, for every later `write`. Only `setup` may have run since the last. */
  rememberSetup() {
    if (this.isOurs) copySetUp(this.folder, join(this.outer, 'set-up'));
  }

  /** The text of a plain file. Anything else, such as a pipe or a link to another repository, counts as missing. */
  private read(path: string): string | undefined {
    if (isBehindLink(this.top, `.git/${path}`)) return undefined;
    const stats = statsOf(join(this.folder, path), lstatSync);
    return stats?.isFile() && stats.size <= LARGEST_READ ? readFileSync(join(this.folder, path), 'utf8') : undefined;
  }

  /** It has been neither removed, nor replaced by another repository. */
  get isOurs(): boolean {
    return !!this.read(ALTERNATES);
  }

  get objects(): string {
    return join(this.folder, 'objects');
  }

  /** The path of its index, if anybody has written that since loopx did. */
  get changedIndex(): string | undefined {
    const index = join(this.folder, 'index');
    return this.isOurs && statsOf(index, lstatSync)?.isFile() && stampOf(index) !== this.indexStamp ? index : undefined;
  }

  get isSparse(): boolean {
    return this.read('info/sparse-checkout') !== undefined;
  }

  private commitIn(path: string): string | undefined {
    const [text = ''] = this.read(path)?.split('\n') ?? [];
    return OID.test(text) ? text : undefined;
  }

  /** Where HEAD is. A branch that has no commit yet gives only its name, and a damaged HEAD gives nothing. */
  position(): Position {
    const merging = this.commitIn('MERGE_HEAD');
    const branch = /^ref: refs\/heads\/(?!.*\.\.)(.+)/.exec(this.read('HEAD') ?? '')?.[1];
    if (!branch) return { commit: this.commitIn('HEAD'), merging };
    const packed = (this.read('packed-refs') ?? '').split('\n').find((line) => line.endsWith(` refs/heads/${branch}`));
    const commit = this.commitIn(`refs/heads/${branch}`) ?? packed?.split(' ').find((word) => OID.test(word));
    return { commit, branch, merging };
  }

  /** Where the last `git checkout` or `git switch` to another commit took HEAD. */
  lastSwitch(): string | undefined {
    const switches = [...(this.read('logs/HEAD') ?? '').matchAll(/^(\w+) (\w+) [^\t\n]*\tcheckout: /gm)];
    return switches.findLast(([, from, to = '']) => from !== to && OID.test(to))?.[2];
  }

  /** The stashes, and the branches that have been made or moved. */
  sideWork(): { commit: string; isStash: boolean }[] {
    const stashes = (this.read('logs/refs/stash') ?? '').split('\n').map((line) => line.split(' ')[1] ?? '');
    const branches = [...filesUnder(this.folder, 'refs/heads/')].map((path) => this.commitIn(path) ?? '');
    return [...new Set([...stashes, ...branches])]
      .filter((commit) => OID.test(commit))
      .map((commit) => ({ commit, isStash: stashes.includes(commit) }));
  }
}

function copySetUp(from: string, to: string) {
  const isCopied = (path: string) => {
    const stats = lstatSync(path);
    return stats.isFile() || stats.isDirectory() || stats.isSymbolicLink();
  };
  for (const name of SET_UP.filter((each) => statsOf(join(from, each), lstatSync))) {
    rmSync(join(to, name), { recursive: true, force: true });
    cpSync(join(from, name), join(to, name), { recursive: true, verbatimSymlinks: true, filter: isCopied });
  }
}
