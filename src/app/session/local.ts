import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf } from '../../core/errors.ts';
import type { Repo } from '../../git/repo.ts';
import { replaceFile } from '../../system/files.ts';
import { storageError } from '../../system/storage-error.ts';
import { readRegularFile } from '../../system/user-file.ts';

/** `.loopx/local/`: what belongs to one work tree on one machine. The folder ignores itself. */
export class LocalFiles {
  readonly folder: string;

  constructor({ top, gitDir }: Repo) {
    this.folder = top ? join(top, '.loopx', 'local') : join(gitDir, 'loopx', 'local');
  }

  /** Nothing here is the only copy of anything, so an unreadable file counts as none. */
  read<T>(name: string): T | undefined {
    const file = join(this.folder, name);
    try {
      return existsSync(file) ? (JSON.parse(readRegularFile(file)) ?? undefined) : undefined;
    } catch {
      return undefined;
    }
  }

  write(name: string, value: unknown) {
    this.writeText(name, `${JSON.stringify(value, null, 2)}\n`);
  }

  /** Returns the file's path. */
  writeText(name: string, text: string): string {
    const [ignore, file] = [join(this.folder, '.gitignore'), join(this.folder, name)];
    try {
      if (!existsSync(ignore)) replaceFile(ignore, '*\n');
      replaceFile(file, text);
    } catch (error) {
      throw storageError(messageOf(error));
    }
    return file;
  }
}
