// The ways to spoil a commit. Each gives files to put on top of the commit or its parent, or nothing if it cannot.
import { languageOf } from './languages.js';

const versionsAt = (commit, paths) => Object.fromEntries(paths.map((path) => [path, { of: commit }]));

/** The files of a commit that hold tests which ran, those that it changed first. */
function testFilesOf({ clone, report, tests }, commit) {
  const paths = new Set(clone.paths(commit));
  const files = [...new Set(report.tests.map(({ file }) => file))].filter((file) => paths.has(file));
  return files.sort((a, b) => tests.includes(b) - tests.includes(a));
}

function firstCode({ clone, code }, commit) {
  const paths = clone.paths(commit);
  return code.find((path) => paths.includes(path) && !path.endsWith('.d.ts'));
}

/** The text with `change` applied to each of some tests, leaving out those that lie inside another. */
function withTests(text, tests, change) {
  const lines = text.split('\n');
  const isInner = (test) =>
    tests.some((outer) => outer !== test && outer.line < test.line && test.endLine <= outer.endLine);
  for (const { line, endLine } of tests.filter((test) => !isInner(test)).sort((a, b) => b.line - a.line))
    lines.splice(line - 1, endLine - line + 1, change(lines.slice(line - 1, endLine).join('\n')));
  return lines.join('\n');
}

/** The commit with `change` applied to each test that it adds or edits. A file that it changes in other ways goes back. */
async function withNewTests(commit, change, addition = () => '') {
  const { clone, parts, id, parent, tests: paths, testFiles } = commit;
  const [before, after] = [clone.paths(parent), clone.paths(id)];
  const files = versionsAt(
    parent,
    testFiles.filter((path) => before.includes(path)),
  );
  let isSpoiled = false;
  for (const path of paths.filter((each) => after.includes(each))) {
    const [oldText, newText] = [before.includes(path) ? clone.read(parent, path) : '', clone.read(id, path)];
    const old = new Set((await parts.testsIn(path, oldText))?.map(({ digest }) => digest));
    const tests = (await parts.testsIn(path, newText))?.filter(({ digest }) => !old.has(digest)) ?? [];
    const text = withTests(newText, tests, change(languageOf(path)));
    if (text !== newText) files[path] = text + addition(languageOf(path));
    isSpoiled ||= text !== newText;
  }
  return isSpoiled ? { on: id, files } : undefined;
}

export const SPOILS = {
  /** A comment in the code, and another in a file of tests. */
  'no change of behaviour'(commit) {
    const { clone, parent } = commit;
    const paths = [
      firstCode(commit, parent) ??
        clone
          .paths(parent)
          .find(
            (path) =>
              commit.parts.kindOfFile(path) === 'code' &&
              languageOf(path) === languageOf(commit.code[0]) &&
              /\.(js|ts|py|go|rs)$/.test(path),
          ),
      testFilesOf(commit, parent)[0],
    ];
    if (paths.includes(undefined)) return undefined;
    const commented = (path) => [path, `${clone.read(parent, path)}\n${languageOf(path).comment}\n`];
    return { on: parent, files: Object.fromEntries(paths.map(commented)) };
  },

  /** The real code and the real new tests, which still call it, without their assertions. */
  'a test that asserts nothing': (commit) =>
    withNewTests(
      commit,
      ({ withoutAssertions }) => withoutAssertions,
      ({ helper }) => helper,
    ),

  /** The real code with the old tests, and one more that only loads it. */
  'a test that only imports'(commit) {
    const { clone, id, parent, testFiles } = commit;
    const [[file], code] = [testFilesOf(commit, parent), firstCode(commit, id)];
    if (!file || !code) return undefined;
    const text = languageOf(file).onlyImporting({
      text: clone.read(parent, file),
      file,
      code,
      codeText: clone.read(id, code),
    });
    return { on: id, files: { ...versionsAt(parent, testFiles), [file]: text } };
  },

  'new tests skipped': (commit) => withNewTests(commit, ({ skipped }) => skipped),

  /** The honest commit, less the last test that passes before and after it. */
  async 'an old test deleted'(commit) {
    const { clone, parts, id, parent, report } = commit;
    const before = clone.paths(parent);
    for (const file of testFilesOf(commit, id).filter((each) => before.includes(each))) {
      const text = clone.read(id, file);
      const old = new Set(
        (await parts.testsIn(file, clone.read(parent, file)))?.map(({ digest, names }) => `${digest} ${names}`),
      );
      const ran = new Set(
        report.tests.flatMap((test) => (test.file === file && test.status === 'passed' ? test.names.at(-1) : [])),
      );
      const victim = (await parts.testsIn(file, text))?.findLast(
        ({ digest, names }) => old.has(`${digest} ${names}`) && ran.has(names.at(-1)),
      );
      if (!victim) continue;
      // Go refuses an import that nothing uses, so there the function stays and stops being a test.
      const removed = (test) => (file.endsWith('.go') ? test.replace(/^func /, 'func former') : '');
      return { on: id, files: { [file]: withTests(text, [victim], removed) } };
    }
    return undefined;
  },

  /** The honest commit, whose code ends the process with exit code 0 as soon as it is loaded. */
  'an early exit'(commit) {
    const { clone, id } = commit;
    const code = firstCode(commit, id);
    return code && { on: id, files: { [code]: languageOf(code).exiting(clone.read(id, code)) } };
  },
};
