import { matcherOf } from '../core/scope.ts';
import { listed } from '../core/text.ts';
import { pathsIn } from '../git/changes.ts';
import type { Checkout } from '../workspace/checkout.ts';

/** A warning for each of these checks whose `files` match nothing in the work tree, and so guard nothing. */
export async function checkFileWarnings({ config, repo }: Checkout, names = Object.keys(config.checks ?? {})) {
  const lists = Object.entries(config.checks ?? {}).flatMap(([name, { files }]) =>
    files?.length && names.includes(name) ? { name, files } : [],
  );
  if (lists.length === 0 || !repo.top) return [];
  const paths = pathsIn(await repo.git.text(['ls-files', '-z', '--cached', '--others', '--exclude-standard']));
  return lists
    .filter(({ files }) => !paths.some(matcherOf(files)))
    .map(({ name, files }) => `The files of check "${name}" (${listed(files)}) match no file in this work tree.`);
}
