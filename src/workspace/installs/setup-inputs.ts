import { posix } from 'node:path';
import type { Config } from '../../core/model.ts';
import { DEPENDENCY_FILES } from '../../core/proof/dependency-files.ts';
import { matcherOf } from '../../core/scope.ts';
import { setupOf } from './setup.ts';

/** Besides manifests and lock files, these decide what a package manager installs. */
const SETTINGS = ['.npmrc', '.yarnrc.yml', 'pnpm-workspace.yaml', 'setup.py', 'requirements/*', 'patches/*'];

/** Globs for the files on which `setup` depends, with those that its command names, such as a script. */
function globsOf(config: Config): string[] {
  const words = setupOf(config)?.run.match(/[\w./-]+/g) ?? [];
  const files = words
    .map((word) => posix.normalize(word))
    .filter((word) => /^(?![/-]|\.\.).*\w[./]\w[\w./-]*$/.test(word));
  return [...DEPENDENCY_FILES, ...SETTINGS, ...files].map((name) => `**/${name}`);
}

/** As pathspecs for git. */
export const setupInputs = (config: Config) => globsOf(config).map((glob) => `:(glob)${glob}`);

export const isSetupInput = (config: Config) => matcherOf(globsOf(config));
