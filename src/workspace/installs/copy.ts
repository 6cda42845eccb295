import { cpSync, existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { invalid } from '../../core/errors.ts';
import { clip } from '../../core/text.ts';
import { isWithin } from '../../system/paths.ts';

/** Copies the user's ignored files into a work tree. One that this machine lacks is passed over. */
export function copyFiles(from: string, to: string, paths: string[]) {
  for (const path of paths) {
    const [source, target] = [resolve(from, path), resolve(to, path)];
    if (!isWithin(to, target) || target === to)
      throw invalid(
        'invalid_config',
        `"${clip(path, 80)}" under copy in .loopx/config.yaml is not a path inside the project.`,
      );
    if (existsSync(source)) cpSync(source, target, { recursive: true, force: false, verbatimSymlinks: true });
  }
}
