import { matcherOf } from '../scope.ts';
import { MANIFESTS, nameOf } from './manifest.ts';

/**
 * Globs for the names of files that say which dependencies a project installs. Git reads them too, so they use only `*`.
 * A manifest counts, for projects that keep no lock file.
 */
export const DEPENDENCY_FILES = [
  ...MANIFESTS,
  '*.lock',
  '*.lockb',
  '*.lockfile',
  ...['json', 'yaml', 'yml', 'toml', 'hcl'].flatMap((type) => [`*-lock.${type}`, `*.lock.${type}`]),
  'npm-shrinkwrap.json',
  'go.mod',
  'go.sum',
  'requirements*.txt',
  'Gemfile',
];

const isDependencyFile = matcherOf(DEPENDENCY_FILES);

export const listsDependencies = (path: string) => isDependencyFile(nameOf(path));
