import { join } from 'node:path';
import { filesUnder, isUnder, stampOf } from '../walk.ts';
import type { Installs } from './installs.ts';
import { kindOf } from './kinds.ts';

const asPattern = (path: string) => `/${path.replace(/[*?[\\ ]/g, '\\$&').replace(/\n/g, '?')}\n`;

/** The untracked files that a tree had before an agent began. They are nobody's work. */
export class GivenFiles {
  /** Folders that belong to a package manager or a compiler, whatever comes into them later. */
  private readonly whole = new Set<string>();
  private readonly stamps = new Map<string, string | undefined>();

  constructor(
    private readonly top: string,
    private readonly installs: Pick<Installs, 'present' | 'received'>,
  ) {
    const isWhole = (folder: string) => {
      const kind = kindOf(top, folder);
      return !!kind && kind !== 'output' && !!this.whole.add(folder);
    };
    for (const path of installs.present)
      for (const file of filesUnder(top, path, isWhole)) this.stamps.set(file, stampOf(join(top, file)));
  }

  has(path: string): boolean {
    return this.stamps.has(path) || isUnder(this.whole, path);
  }

  /** It came from the user's checkout, and is not committed even if an agent adds it. */
  isUsers(path: string): boolean {
    return this.has(path) && isUnder(this.installs.received, path);
  }

  isUnchanged(path: string): boolean {
    return (
      isUnder(this.whole, path) || (this.stamps.has(path) && this.stamps.get(path) === stampOf(join(this.top, path)))
    );
  }

  /** Whether `setup` or `build` made this very folder. */
  isMade(folder: string): boolean {
    return this.installs.present.includes(folder) && !this.installs.received.has(folder);
  }

  /** As lines of an ignore file, so that the agent's git leaves them out too. */
  get patterns(): string {
    return [...this.whole, ...this.stamps.keys()].map(asPattern).join('');
  }
}
