// What two sides have added at one place. test/run/conflicts.test.js has whole files, on real git.
import { expect, test } from 'vitest';
import { MARKER_SIZE, withAddedLines } from '../../src/core/conflicts/added-lines.ts';

/** A slash stands for a line break. */
function merged(path, ours, theirs, base = '') {
  const marker = (sign) => `${sign.repeat(MARKER_SIZE)}/`;
  const marked = marker('<') + ours + marker('|') + base + marker('=') + theirs + marker('>');
  return withAddedLines(path, marked.replaceAll('/', '\n'))?.replaceAll('\n', '/');
}

test.each([
  ['plain entries', '- a/', '- b/', '- a/- b/'],
  ['paragraphs', '/A./', '/B./', '/A.//B./'],
  ['the same entry', '- a/', '- a/- b/', '- a/- b/'],
  ['one heading', '## New//- a//', '## New//- b//', '## New//- a/- b//'],
  ['one heading, after its gap', '/## New//- a/', '/## New//- b/', '/## New//- a/- b/'],
  [
    'two kinds of change',
    '## New//### Added//- a//',
    '## New//### Fixed//- b//',
    '## New//### Added//- a//### Fixed//- b//',
  ],
  [
    'a kind that is not the last',
    '/### Added//- a//### Fixed//- b/',
    '/### Added//- c/',
    '/### Added//- a/- c//### Fixed//- b/',
  ],
  [
    'a kind that is not the first',
    '### Added/- a//### Fixed/- b//',
    '### Fixed/- c//',
    '### Added/- a//### Fixed/- b/- c//',
  ],
  ['a release that came between', '## 1.1//', '- b//', '- b//## 1.1//'],
  [
    'one kind in two releases',
    '## New/### Added/- a/',
    '## 1.1/### Added/- b/',
    '## New/### Added/- a/## 1.1/### Added/- b/',
  ],
  ['underlined headings', 'Added/---/- a//Fixed/---/- b//', 'Added/---/- c//', 'Added/---/- a/- c//Fixed/---/- b//'],
  ['a comment in a block of code', '- a/```/# run/```/', '- b/', '- a/```/# run/```/- b/'],
])('a changelog with %s', (_, ours, theirs, both) => {
  expect(merged('CHANGELOG.md', ours, theirs)).toBe(both);
});

test('the flags of a tool are no dependencies, since their order matters', () => {
  expect(merged('pyproject.toml', '  "b",/', '  "a",/')).toBe('  "a",/  "b",/');
  expect(merged('pyproject.toml', '  "-p",/  "xdist",/', '  "-m",/  "fast",/')).toBeUndefined();
});
