// Conflicts that need no agent, on real git.
import { expect, test } from 'vitest';
import { keepsUpdates } from '../../src/core/conflicts/lock-files.ts';
import { Git } from '../../src/git/git.ts';
import { mergeTrees } from '../../src/git/merge.ts';
import { world } from '../support/world.js';

const json = (value) => `${JSON.stringify(value, null, 2)}\n`;
const crlf = (texts) => texts.map((text) => text.replaceAll('\n', '\r\n'));

const AT_THE_TOP = ['# Log\n\n- old\n', '# Log\n\n- a\n- old\n', '# Log\n\n- b\n- old\n', '# Log\n\n- a\n- b\n- old\n'];

/** Each file as the base, ours and theirs have it, and as it is merged. Without that, it must conflict. */
const FILES = {
  'top/CHANGELOG.md': AT_THE_TOP,
  'windows/Changelog.md': crlf(AT_THE_TOP),
  'no-last-break/CHANGES.txt': ['- old', '- old\n- a\n', '- old\n- b\n', '- old\n- a\n- b\n'],
  'new/NEWS': [null, '# News\n\n- a\n', '# News\n\n- b\n', '# News\n\n- a\n- b\n'],
  'heading/HISTORY.rst': [
    '1.0\n===\n',
    'Pending\n=======\n\n- a\n\n1.0\n===\n',
    'Pending\n=======\n\n- b\n\n1.0\n===\n',
    'Pending\n=======\n\n- a\n- b\n\n1.0\n===\n',
  ],
  'reverted/CHANGELOG.md': ['# Log\n- a\n', '# Log\n- a\n- b\n', '# Log\n', '# Log\n- b\n'],
  'reworded/CHANGELOG.md': ['- old\n', '- old, a\n', '- old, b\n'],
  'by-hand/CHANGELOG.md': AT_THE_TOP.slice(0, 3),
  'bin/history': AT_THE_TOP.slice(0, 3),
  'src/history.js': AT_THE_TOP.slice(0, 3),
  'union.txt': AT_THE_TOP,
  'package.json': [
    json({ dependencies: { a: '1' } }),
    json({ dependencies: { a: '1', c: '1' } }),
    json({ dependencies: { a: '1', b: '1' } }),
    json({ dependencies: { a: '1', b: '1', c: '1' } }),
  ],
  'versions/package.json': [{}, { a: '1' }, { a: '2' }].map((dependencies) => json({ dependencies })),
  'Cargo.toml': ['', 'c = "1"\n', 'b = { path = "b" }\n', 'b = { path = "b" }\nc = "1"\n'].map(
    (added) => `[dependencies]\na = "1"\n${added}`,
  ),
  'versions/Cargo.toml': ['', 'b = "1"\n', 'b = "2"\n'].map((added) => `[dependencies]\n${added}`),
  'pyproject.toml': ['', '    "c>=1",\n', '    "b[x]",\n', '    "b[x]",\n    "c>=1",\n'].map(
    (added) => `dependencies = [\n    "a",\n${added}]\n`,
  ),
};

test('entries that both sides added to a list are kept, and every other conflict stays one', async () => {
  const repo = world().repo();
  const version = (index) =>
    Object.fromEntries(Object.entries(FILES).flatMap(([path, texts]) => (texts[index] ? [[path, texts[index]]] : [])));
  const base = repo.commit({ ...version(0), '.gitattributes': 'union.txt merge=union\nby-hand/* -merge\n' });
  const ours = repo.commit(version(1));
  repo.git('switch -q --detach', base);
  const theirs = repo.commit(version(2));
  const git = new Git(repo.dir, repo.env, { silenceMs: 0 });

  const { tree, conflicts } = await mergeTrees(git, ours, theirs);

  const resolved = version(3);
  expect(conflicts).toEqual(
    Object.keys(FILES)
      .filter((path) => !resolved[path])
      .sort(),
  );
  expect(git.blobs(Object.keys(resolved).map((path) => `${tree}:${path}`))).toEqual(Object.values(resolved));
});

test.each([
  ['package-lock.json', (name, version) => `"node_modules/${name}": {\n  "version": "${version}"\n},\n`],
  ['pnpm-lock.yaml', (name, version) => `  '${name}@${version}':\n    resolution: {}\n`],
  ['web/uv.lock', (name, version) => `[[package]]\nname = "${name}"\nversion = "${version}"\n`],
])('%s that is made again must keep an update that one side made', (path, entry) => {
  const texts = {
    base: entry('@x/a', '1.0'),
    ours: entry('@x/a', '1.0') + entry('b', '1.0'),
    theirs: entry('@x/a', '1.1'),
  };
  expect(keepsUpdates(path, texts, texts.ours)).toBe(false);
  expect(keepsUpdates(path, texts, texts.theirs + entry('b', '1.2'))).toBe(true);
});

test.each([
  [
    'package-lock.json',
    '"node_modules/a": {\n  "version": "1.0",\n  "resolved": "git+ssh://x.test/a.git#COMMIT"\n},\n',
  ],
  ['pnpm-lock.yaml', '  a@https://x.test/a/tar.gz/COMMIT:\n    version: 1.0\n'],
  ['Cargo.lock', 'name = "a"\nversion = "1.0"\nsource = "git+https://x.test/a#COMMIT"\n'],
  ['uv.lock', 'name = "a"\nversion = "1.0"\nsource = { git = "https://x.test/a#COMMIT" }\n'],
])('%s that is made again must keep a newer commit of a package from git', (path, entry) => {
  const [base, theirs] = ['aaa', 'bbb'].map((commit) => entry.replace('COMMIT', commit));
  const keeps = (remade) => keepsUpdates(path, { base, ours: base, theirs }, remade);
  expect([keeps(base), keeps(theirs)]).toEqual([false, true]);
});
