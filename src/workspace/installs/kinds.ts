/** Tells, by its name and its neighbours, what an untracked file or folder is. */

import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { listsDependencies } from '../../core/proof/dependency-files.ts';
import { foldersOf } from '../walk.ts';

/**
 * - `dependencies` are other people's code, and `metadata` is what a package manager notes about an install.
 * - A `cache` belongs to a compiler that knows by itself what is out of date.
 * - `output` is made from the project's files, and `litter` is needed by nothing.
 */
export type Kind = 'dependencies' | 'metadata' | 'cache' | 'output' | 'litter';

const named = (names: string) => new RegExp(`(^|/)(${names.replaceAll('.', '\\.').replaceAll('*', '[^/]*')})/?$`);

const PROJECT_FILES = [
  ...['package.json', 'pyproject.toml', 'setup.py', 'go.mod', 'Cargo.toml', 'pom.xml', 'build.gradle'],
  ...['build.gradle.kts', 'CMakeLists.txt', 'Makefile', 'Gemfile', 'composer.json'],
];

/** The first row that applies wins. A name that people use too counts only beside one of the files that follow it. */
const KINDS: [Kind, RegExp, beside?: string[]][] = [
  ['dependencies', named('node_modules|bower_components|.pnpm-store|.yarn|.yarn/*|.venv|.tox|.nox|.pixi|.eggs')],
  ['dependencies', named('__pypackages__|.bundle|vendor/bundle|.dart_tool|.terraform|elm-stuff')],
  ['dependencies', named('vendor'), ['go.mod', 'composer.json', 'Gemfile', 'Cargo.toml']],
  ['dependencies', named('deps'), ['mix.exs']],
  ['dependencies', named('Pods'), ['Podfile']],
  ['metadata', named('*.egg-info|*.dist-info|_version.py|.pdm-python|.pdm-build|.pnp.*|.husky/_')],
  ['cache', named('target'), ['Cargo.toml']],
  ['cache', named('_build'), ['mix.exs', 'dune-project']],
  ['cache', named('.build'), ['Package.swift']],
  ['cache', named('.gradle|.ccache|.sccache|.zig-cache|.stack-work|dist-newstyle|.turbo|.nx')],
  // Python takes a compiled file for current if its source has the same size and was written in the same second.
  ['litter', named('__pycache__|*.pyc|.*_cache|.hypothesis|.cache|.eslintcache|*.log|.DS_Store|*.swp|*~')],
  ['litter', named('.coverage|.coverage.*|htmlcov|.nyc_output|test-results|playwright-report|.loopx/local')],
  ['output', named('.next|.nuxt|.output|.svelte-kit|.astro|.parcel-cache|.vite|*.tsbuildinfo|*.map')],
  ['output', named('*.o|*.a|*.so|*.dylib|*.dll|*.exe|*.class')],
  ['output', /^(dist|build|out|target|coverage|tmp)\/$/],
  ['output', named('dist|build|out|target|coverage|obj'), PROJECT_FILES],
];

export function kindOf(top: string, path: string): Kind | undefined {
  const isBeside = (name: string) => existsSync(join(top, dirname(path), name));
  const row = KINDS.find(([, pattern, beside]) => pattern.test(path) && (!beside || beside.some(isBeside)));
  if (row) return row[0];
  if (!path.endsWith('/')) return listsDependencies(path) ? 'metadata' : undefined;
  return ['pyvenv.cfg', 'conda-meta'].some((name) => existsSync(join(top, path, name))) ? 'dependencies' : undefined;
}

/** Whether it outlasts the commit for which it was made. */
export const isReusable = (kind: Kind | undefined) => kind === 'dependencies' || kind === 'cache';

export const isToolOutput = (top: string, path: string) => [...foldersOf(path), path].some((each) => kindOf(top, each));
