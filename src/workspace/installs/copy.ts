import { cpSync, existsSync, lstatSync } from 'node:fs';
import { relative, resolve, sep } from 'node:path';
import { invalid } from '../../core/errors.ts';
import { clip } from '../../core/text.ts';
import { statsOf } from '../../system/files.ts';
import { isWithin } from '../../system/paths.ts';
import { isBehindLink, isUnder } from '../walk.ts';
import { isVenv, layerPython } from './python.ts';

/**
 * Copies the user's ignored files into a work tree, and gives the paths that are new there. One that this machine lacks
 * is passed over, and so is one that a link of the commit would lead out of the tree.
 */
export function copyFiles(from: string, to: string, paths: string[]): string[] {
  const copied = new Set<string>();
  const pathOf = (target: string) => relative(to, target).replaceAll(sep, '/');
  const filter = (source: string, target: string) => {
    const [found, isFolder] = [statsOf(target, lstatSync), lstatSync(source).isDirectory()];
    if (found) return isFolder && found.isDirectory();
    if (!isUnder(copied, pathOf(target))) copied.add(pathOf(target) + (isFolder ? '/' : ''));
    return true;
  };
  for (const path of paths) {
    const [source, target] = [resolve(from, path), resolve(to, path)];
    if (!isWithin(to, target) || target === to)
      throw invalid(
        'invalid_config',
        `"${clip(path, 80)}" under copy in .loopx/config.yaml is not a path inside the project.`,
      );
    if (!existsSync(source) || isBehindLink(to, pathOf(target))) continue;
    if (!isVenv(source)) cpSync(source, target, { recursive: true, verbatimSymlinks: true, filter });
    else if (!statsOf(target, lstatSync)) {
      layerPython({ from: source, checkout: from, to: target, top: to });
      copied.add(`${pathOf(target)}/`);
    }
  }
  return [...copied];
}
