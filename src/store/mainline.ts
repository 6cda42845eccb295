import type { Git } from '../git/git.ts';

/** The old and new object at each changed path. */
export type Changed = Map<string, { before?: string; after?: string }>;

export interface StateCommit {
  revision: string;
  /** The state that it was made on. */
  parent?: string;
  author: string;
  subject: string;
  /** The operation that its message claims. Only a matching receipt makes that true. */
  op?: string;
  changes: Changed;
}

const RAW = ['--raw', '-z', '--no-abbrev', '--no-renames', '--no-relative', '--ignore-submodules=none'];
const OP = '%(trailers:key=Loopx-Op,valueonly,separator=%x20)';

function parseRaw(raw: string): Changed {
  const object = (oid = '') => (/^0+$/.test(oid) ? undefined : oid);
  const entries = [...raw.matchAll(/:\d+ \d+ (\w+) (\w+) \w\0([^\0]+)/g)];
  return new Map(entries.map(([, old, now, path = '']) => [path, { before: object(old), after: object(now) }]));
}

export const diffOf = async (git: Git, from: string, to: string) =>
  parseRaw(await git.text(['diff-tree', '-r', ...RAW, from, to]));

/** Someone who edits by hand, runs `git pull` and pushes makes a merge whose second parent is the state. */
async function isPull(git: Git, [first, second]: string[]): Promise<boolean> {
  const log = await git.text(['log', '--left-right', `--format=%m${OP}`, `${first}...${second}`, '--']);
  return /^<$/m.test(log) && !/^<./m.test(log) && /^>./m.test(log);
}

/** The commits that were the head of the state in turn, oldest first, each with what it changed. */
export async function mainline(git: Git, head: string, range: string[] = []): Promise<StateCommit[]> {
  const format = `--format=%x00%x00%H %P%n%an%n%s%n${OP}`;
  const flags = ['--first-parent', '--diff-merges=first-parent', '--root', '--no-notes', '--no-color', format, ...RAW];
  const commits: StateCommit[] = [];
  for (const entry of (await git.text(['log', ...flags, ...range, head, '--'])).split(/\0\0(?=\w)/).slice(1)) {
    const [header = ''] = entry.split('\0', 1);
    const [ids = '', author = '', subject = '', op] = header.split('\n');
    const [revision = '', ...parents] = ids.split(' ').filter(Boolean);
    const commit = { revision, parent: parents[0], author, subject, op: op || undefined };
    const [, state] = parents;
    if (state && !op && (await isPull(git, parents))) {
      const pull = { ...commit, parent: state, changes: await diffOf(git, state, revision) };
      return [...(await mainline(git, state, range)), pull, ...commits.reverse()];
    }
    commits.push({ ...commit, changes: parseRaw(entry.slice(header.length)) });
  }
  return commits.reverse();
}

/** Reads the objects of changes with one process. What is no blob, such as a submodule, reads as empty. */
export function textsOf(git: Git, changes: { before?: string; after?: string }[]) {
  const oids = [...new Set(changes.flatMap(({ before, after }) => [before ?? [], after ?? []].flat()))];
  const texts = new Map(git.blobs(oids).map((text, index) => [oids[index], text ?? '']));
  return (oid: string | undefined) => texts.get(oid);
}
