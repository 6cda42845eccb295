// The commits of a clone that are worth replaying, and new commits that are made from them.
import { appendFileSync, symlinkSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { folder, git, root } from '../measure.js';

/** A clone that borrows the objects of `source`, so that nothing is written there. */
export function scratchClone(source, link) {
  const top = folder('replayed');
  git(root, ['clone', '-q', '--shared', source, top]);
  if (link) {
    symlinkSync(resolve(link), join(top, basename(link)));
    appendFileSync(join(top, '.git/info/exclude'), `\n/${basename(link)}\n`);
  }
  const run = (args, input) => git(top, args, input);
  return {
    top,
    run,
    paths: (commit) => run(['ls-tree', '-r', '--name-only', '-z', commit]).split('\0').filter(Boolean),
    read: (commit, path) => `${run(['show', `${commit}:${path}`])}\n`,

    /** The tree of a commit with some files replaced: by text, by their version in another commit, or by nothing. */
    treeWith(commit, files) {
      run(['read-tree', commit]);
      for (const [path, file] of Object.entries(files)) {
        const entry = file?.of ? run(['ls-tree', file.of, '--', path]) : '';
        const oid = typeof file === 'string' ? run(['hash-object', '-w', '--stdin'], file) : entry.split(/\s/)[2];
        if (oid) run(['update-index', '--add', '--cacheinfo', `${entry.slice(0, 6) || '100644'},${oid},${path}`]);
        else run(['update-index', '--force-remove', '--', path]);
      }
      const tree = run(['write-tree']);
      run(['read-tree', 'HEAD']);
      return tree;
    },
  };
}

const SOURCE = /\.([cm]?[jt]sx?|py|go|rs)$/;
const BUMP = /\b(bump|upgrade|update)\b|\bdeps\b/i;
const REMOVAL = /^(\w+(\(.*\))?!?: )?(remove|drop|delete)/i;
const REFACTOR =
  /refactor|simplif|clean|rename|\bperf|optimi[sz]|speed|faster|\bstyle\b|\blint|format|\bmove\b|\buse\b/i;

/** By its files, and where those do not tell, by its author's own subject. */
function kindOf(subject, { code, tests, manifests }) {
  if (code.length && REMOVAL.test(subject)) return 'removal';
  if (code.length && tests.length)
    return /^(refactor|style|chore|perf|lint)|^(simplif|clean)/i.test(subject) ? 'refactor' : 'change';
  if (code.length) return REFACTOR.test(subject) ? 'refactor' : undefined;
  return manifests.length && BUMP.test(subject) ? 'bump' : undefined;
}

/** Newest first. `leavesOldTests` holds if no line of a test, a fixture or a test's settings was changed or removed. */
export function* commitsOf(clone, from, { kindOfFile }) {
  const log = clone.run([
    'log',
    '--no-merges',
    '--min-parents=1',
    '--no-renames',
    '--numstat',
    '--format=%x01%H %P %s',
    from,
  ]);
  for (const entry of log.split('\x01').slice(1)) {
    const [head, ...lines] = entry.trim().split('\n');
    const [id, parent, ...words] = head.split(' ');
    const files = lines.filter(Boolean).map((line) => {
      const [, removed, path] = line.split('\t');
      return { path, kind: kindOfFile(path), isOnlyAdded: removed === '0' || removed === '-' };
    });
    const pathsOf = (kind, name = /./) =>
      files.filter((file) => file.kind === kind && name.test(file.path)).map(({ path }) => path);
    const [subject, code, tests] = [words.join(' '), pathsOf('code', SOURCE), pathsOf('test', SOURCE)];
    const kind = kindOf(subject, { code, tests, manifests: pathsOf('manifest') });
    const leavesOldTests = files.every((file) => file.kind !== 'test' || file.isOnlyAdded);
    if (kind) yield { id, parent, subject, kind, code, tests, testFiles: pathsOf('test'), leavesOldTests };
  }
}
