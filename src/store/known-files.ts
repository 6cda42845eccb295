import { bucketPaths, locate, SETTINGS_PATH } from '../core/layout.ts';
import type { Git } from '../git/git.ts';
import { folderOf, type ReadFiles } from './buckets.ts';
import type { Files } from './commit.ts';
import { filesAt } from './load.ts';

/** More text than this is not carried on to the next revision. */
const MOST_CARRIED = 8 * 2 ** 20;
/** A folder is read whole once this many revisions have each needed a new bucket of it, if its buckets are small. */
const WHOLE = { afterRevisions: 2, largestBucket: 4096 };

/**
 * The files of one revision of the state, each read from git at most once. What has been read is carried on through
 * this process's own writes, so a long run seldom has to start git for its history.
 */
export class KnownFiles {
  /** The folders of buckets from which this revision has had to read. */
  private readonly readHere = new Set<string>();

  constructor(
    private readonly git: Git,
    readonly revision: string,
    private readonly texts: Files = new Map(),
    /** For each folder of buckets, how many earlier revisions had to read from it. */
    private readonly readBefore = new Map<string, number>(),
  ) {}

  read: ReadFiles = (paths) => {
    const unread = paths.filter((path) => !this.texts.has(path));
    if (unread.length === 0) return paths.map((path) => this.texts.get(path));
    const folders = new Set(unread.filter((path) => locate(path) && path !== SETTINGS_PATH).map(folderOf));
    const whole = [...folders].filter((folder) => this.isWorthReadingWhole(folder)).flatMap(bucketPaths);
    const names = [...new Set([SETTINGS_PATH, ...unread, ...whole.filter((path) => !this.texts.has(path))])];
    const found = filesAt(this.git, this.revision)(names);
    // Without the settings the clone or the state is damaged, and "no such file" must not be remembered.
    if (found[0] === undefined) return paths.map((path) => this.texts.get(path) ?? found[names.indexOf(path)]);
    for (const [index, name] of names.entries()) this.texts.set(name, found[index]);
    for (const folder of folders) this.readHere.add(folder);
    return paths.map((path) => this.texts.get(path));
  };

  private isWorthReadingWhole(folder: string): boolean {
    if ((this.readBefore.get(folder) ?? 0) < WHOLE.afterRevisions) return false;
    return bucketPaths(folder).every((path) => (this.texts.get(path)?.length ?? 0) <= WHOLE.largestBucket);
  }

  /** The same for a later revision, which differs from this one in exactly these files. */
  after(revision: string, changed: Files): KnownFiles {
    const texts = new Map([...this.texts, ...changed]);
    const size = [...texts].reduce((sum, [path, text]) => sum + path.length + (text?.length ?? 0), 0);
    if (size > MOST_CARRIED) return new KnownFiles(this.git, revision);
    const readBefore = new Map(this.readBefore);
    for (const folder of this.readHere) readBefore.set(folder, (readBefore.get(folder) ?? 0) + 1);
    return new KnownFiles(this.git, revision, texts, readBefore);
  }
}
