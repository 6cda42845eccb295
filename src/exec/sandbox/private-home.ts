import { appendFileSync, lstatSync, mkdirSync, symlinkSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { type Link, liesIn, type Mount, missingLinks } from './view.ts';

/**
 * The home folder of one launch. It holds copies of settings and links to what the command may use, and is thrown away
 * afterwards. So nothing that a command writes there can run later, inside or outside.
 */
export class PrivateHome {
  private readonly links: Link[] = [];

  constructor(
    /** Where it is on this machine. */
    readonly folder: string,
    /** Where the command finds it. */
    readonly path: string,
  ) {
    mkdirSync(folder);
  }

  /** Adds to a file, and gives its place on this machine. */
  append(name: string, content: string | Buffer): string {
    const file = join(this.folder, name);
    mkdirSync(dirname(file), { recursive: true });
    appendFileSync(file, content, { mode: 0o600 });
    return file;
  }

  link(name: string, target: string) {
    this.links.push({ at: join(this.path, name), target });
  }

  /**
   * Makes its links, and those of `more` that lie in the user's home. Gives the others. This comes after all files,
   * since a write through a link would reach the user's own.
   */
  makeLinks(more: Link[], usersHome: string, mounts: Mount[]): Link[] {
    const moved = more.map(({ at, target }) => ({
      at: liesIn(usersHome, at) ? join(this.path, relative(usersHome, at)) : at,
      target,
    }));
    const links = missingLinks([...this.links, ...moved], mounts);
    for (const { at, target } of links.filter((link) => liesIn(this.path, link.at))) {
      const place = join(this.folder, relative(this.path, at));
      mkdirSync(dirname(place), { recursive: true });
      if (!lstatSync(place, { throwIfNoEntry: false })) symlinkSync(target, place);
    }
    return links.filter(({ at }) => !liesIn(this.path, at));
  }
}
