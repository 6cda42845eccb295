/** What the files of common kinds of project are called. */

import { unique } from '../model.ts';
import { matcherOf } from '../scope.ts';

interface ProjectKind {
  command: RegExp;
  /** A file at the top by which the kind is known, when the command does not tell. */
  marker: RegExp;
  /** Files that the test runner would pick up as soon as they exist. */
  pickedUp: string[];
  /** Files that count where the project has them. */
  ifPresent: string[];
}

const KINDS: ProjectKind[] = [
  {
    command: /\b(npm|npx|pnpm|yarn|bun|node|vitest|jest|mocha)\b/,
    marker: /^package\.json$/,
    pickedUp: ['test', '**/*.test.*', '{vitest,jest}.{config,workspace}.*', '.mocharc.*', '.npmrc'],
    ifPresent: [
      '**/package.json',
      '**/*.spec.*',
      '**/__tests__',
      '**/__snapshots__',
      '**/__mocks__',
      '**/{vitest,jest}.*',
    ],
  },
  {
    command: /\b(pytest|python[\d.]*|tox|nox|uv|poetry|hatch)\b/,
    marker: /^(pyproject\.toml|setup\.py|setup\.cfg)$/,
    pickedUp: [
      '**/test_*.py',
      '**/*_test.py',
      '**/conftest.py',
      '**/{,.}pytest.{ini,toml}',
      'pyproject.toml',
      'setup.cfg',
      'tox.ini',
    ],
    ifPresent: ['noxfile.py'],
  },
  { command: /\bgo\b/, marker: /^go\.mod$/, pickedUp: ['**/*_test.go'], ifPresent: ['**/testdata'] },
  { command: /\bcargo\b/, marker: /^Cargo\.toml$/, pickedUp: ['tests'], ifPresent: ['**/Cargo.toml'] },
  { command: /\b(rspec|rake|bundle)\b/, marker: /^Gemfile$/, pickedUp: ['.rspec'], ifPresent: ['spec', 'Rakefile'] },
];

/** The usual `files` of a check with this command, in a project with these files. */
export function usualCheckFiles(command: string, trackedPaths: string[]): string[] {
  const byCommand = KINDS.filter((kind) => kind.command.test(command));
  const kinds = byCommand.length
    ? byCommand
    : KINDS.filter(({ marker }) => trackedPaths.some((path) => marker.test(path)));
  const words = command.split(/[\s;&|"']+/).map((word) => word.replace(/^\.\//, ''));
  const scripts = words.filter((word) => /test|check|spec/i.test(word) && trackedPaths.includes(word));
  const recipes = [...(words.includes('make') ? ['Makefile'] : []), ...(words.includes('just') ? ['justfile'] : [])];
  const optional = ['**/test', '**/tests', ...kinds.flatMap(({ ifPresent }) => ifPresent), ...recipes];
  const present = optional.filter((glob) => trackedPaths.some(matcherOf([glob])));
  const pickedUp = kinds.flatMap((kind) => kind.pickedUp).filter((glob) => !present.includes(`**/${glob}`));
  return unique([...present, ...pickedUp, ...scripts]);
}

/** The lines of a file without their indentation, leaving out those that are only brackets. */
export const linesOfCode = (text = '') => text.split('\n').flatMap((line) => (/\w/.test(line) ? line.trim() : []));

/** The lines that some files have lost. Both lists hold the texts of the same files, in the same order. */
export function lostLines(oldTexts: (string | undefined)[], newTexts: (string | undefined)[]): Set<string> {
  return new Set(
    oldTexts.flatMap((text, index) => {
      const kept = new Set(linesOfCode(newTexts[index]));
      return linesOfCode(text).filter((line) => !kept.has(line));
    }),
  );
}
