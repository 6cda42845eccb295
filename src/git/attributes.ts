/** The `.gitattributes` of a commit. Git itself reads them only from a work tree or an index. */

import type { Git } from './git.ts';
import type { Repo } from './repo.ts';
import { withOwnIndex } from './snapshot.ts';

/** The lines of all such files that match an extended regular expression. */
export async function attributeLines(git: Git, commit: string, pattern: string) {
  const search = ['grep', '-zaE', '--no-color', '--no-line-number', '--no-column', '--full-name', '-e', pattern];
  const found = (await git.maybe([...search, commit, '--', ':(top,glob)**/.gitattributes'])) ?? '';
  return [...found.matchAll(/([^\0]+)\0([^\n]*)\n?/g)]
    .map(([, name = '', line = '']) => ({ file: name.slice(commit.length + 1), line }))
    .filter(({ line }) => !line.trimStart().startsWith('#'));
}

/** The filter that a tree's attributes give each of these paths, for those that have one. */
export function filtersOf(repo: Repo, tree: string, paths: string[]): Promise<Map<string, string>> {
  return withOwnIndex(repo, async (env) => {
    await repo.git.text(['read-tree', tree], { env });
    const input = paths.map((path) => `${path}\0`).join('');
    const listing = await repo.git.text(['check-attr', '--cached', '-z', '--stdin', 'filter'], { env, input });
    const all = [...listing.matchAll(/([^\0]+)\0filter\0([^\0]*)\0/g)];
    return new Map(
      all.flatMap(([, path = '', name = '']) => (/^(unspecified|unset|set)$/.test(name) ? [] : [[path, name]])),
    );
  });
}
