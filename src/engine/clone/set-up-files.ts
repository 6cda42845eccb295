import { cpSync, existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { invalid } from '../../core/errors.ts';
import { DEPENDENCY_FILES } from '../../core/proof/dependency-files.ts';
import { clip } from '../../core/text.ts';
import type { Repo } from '../../git/repo.ts';
import { digest } from '../../system/digest.ts';
import { isWithin } from '../../system/paths.ts';

/** Changes when a lock file or a manifest does, as staged. */
export const lockFilesDigest = async ({ git }: Repo) =>
  digest(await git.text(['ls-files', '--stage', '--', ...DEPENDENCY_FILES.map((name) => `:(glob)**/${name}`)]));

/** Copies the user's ignored files into a work tree. One that this machine lacks is passed over. */
export function copyFiles(from: string | undefined, to: string, paths: string[]) {
  for (const path of from ? paths : []) {
    const [source, target] = [resolve(from as string, path), resolve(to, path)];
    if (!isWithin(to, target) || target === to)
      throw invalid(
        'invalid_config',
        `"${clip(path, 80)}" under copy in .loopx/config.yaml is not a path inside the project.`,
      );
    if (existsSync(source)) cpSync(source, target, { recursive: true, force: false, verbatimSymlinks: true });
  }
}
