/** Finds the file of a Rust test, since its name gives only its modules. */

import { existsSync, readFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import type { RecordedTest } from '../records.ts';

export interface CrateSources {
  /** The crate's top file. */
  root?: string;
  placeOf(name: string): Pick<RecordedTest, 'file' | 'names' | 'line'>;
}

/** Beside each test program, the compiler lists the files that it was made of, with the top file first. */
export function sourcesOfBinary(binary: string, workspace: string): CrateSources {
  const list = existsSync(`${binary}.d`) ? readFileSync(`${binary}.d`, 'utf8') : '';
  const files = [...list.matchAll(/^(.+\.rs):$/gm)].map(([, file = '']) =>
    resolve(workspace, file.replaceAll('\\ ', ' ')),
  );
  const [root = ''] = files;
  const known = new Set(files);
  return {
    root,
    placeOf(name) {
      const names = name.split('::');
      for (let depth = names.length - 1; depth > 0; depth--) {
        const module = join(dirname(root), ...names.slice(0, depth));
        const file = [`${module}.rs`, join(module, 'mod.rs')].find((each) => each !== root && known.has(each));
        if (file) return { file, names: names.slice(depth) };
      }
      return { file: root, names };
    },
  };
}

/** An example in a comment is named like "src/lib.rs - add (line 3)". The line is kept out of the name, as it moves. */
export const docTestSources = (workspace: string): CrateSources => ({
  placeOf(name) {
    const [, file, item, line] = /^(.+?) - (.*?) ?\(line (\d+)\)/.exec(name) ?? [];
    if (!file) return { file: '', names: [name] };
    return { file: resolve(workspace, file), names: [`${item || 'crate'} (example)`], line: Number(line) };
  },
});
