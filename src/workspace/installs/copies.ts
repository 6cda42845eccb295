import { join } from 'node:path';
import { digest } from '../../system/digest.ts';
import { filesUnder, stampOf } from '../walk.ts';
import { copyFiles } from './copy.ts';
import { isReusable, kindOf } from './kinds.ts';

/** A text that differs once a file under these paths is written, added or removed. Dependencies count only as a whole. */
function stampUnder(top: string, paths: string[]): string {
  const whole: string[] = [];
  const isWhole = (folder: string) => isReusable(kindOf(top, folder)) && !!whole.push(folder);
  const files = paths.flatMap((path) => [...filesUnder(top, path, isWhole)]);
  return digest(JSON.stringify([whole, files.map((file) => [file, stampOf(join(top, file))])]));
}

interface Copy {
  /** The user's checkout. */
  source: string;
  /** The files and folders that it added to the tree. */
  paths: string[];
  sourceStamp: string;
  stamp: string;
  isChangedBySetup?: boolean;
}

/** The user's files that have been copied into a tree. */
export class Copies {
  /** By their paths as the config has them. */
  private readonly made = new Map<string, Copy>();

  constructor(private readonly top: string) {}

  /** Copies a path unless that has been done. Gives what is new in the tree. */
  add(source: string, path: string): string[] {
    const paths = this.made.has(path) ? [] : copyFiles(source, this.top, [path]);
    if (paths.length)
      this.made.set(path, {
        source,
        paths,
        sourceStamp: stampUnder(source, [path]),
        stamp: stampUnder(this.top, paths),
      });
    return paths;
  }

  /** What `setup` has done to a copy, such as migrating a database, is meant to stay. */
  acceptSetup() {
    for (const copy of this.made.values()) {
      const stamp = stampUnder(this.top, copy.paths);
      if (stamp !== copy.stamp) Object.assign(copy, { stamp, isChangedBySetup: true });
    }
  }

  /** Forgets and gives the copies that were changed in the tree, or whose originals were. */
  takeOutdated() {
    return [...this.made].flatMap(([path, { source, paths, ...copy }]) => {
      const isEditedByUser = stampUnder(source, [path]) !== copy.sourceStamp;
      if (!isEditedByUser && stampUnder(this.top, paths) === copy.stamp) return [];
      this.made.delete(path);
      return { source, path, paths, needsSetup: isEditedByUser || !!copy.isChangedBySetup };
    });
  }

  forget() {
    this.made.clear();
  }
}
