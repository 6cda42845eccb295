import type { Git } from '../git/git.ts';

export interface LoggedCommit {
  revision: string;
  at: string;
  author: string;
  subject: string;
  op?: string;
  /** The old and new blob of each changed path, when asked for. */
  changes: Map<string, { before?: string; after?: string }>;
}

const blob = (oid: string) => (/^0+$/.test(oid) ? undefined : oid);

/** The first-parent history of a range, newest first. */
export async function commitsIn(
  git: Git,
  range: string,
  options: { changes?: boolean; flags?: string[] } = {},
): Promise<LoggedCommit[]> {
  const raw = options.changes ? ['--raw', '--no-abbrev', '--no-renames', '--root', '--diff-merges=first-parent'] : [];
  const format = '--format=%x00%x00%H %ct%n%an%n%s%n%(trailers:key=Loopx-Op,valueonly,separator=%x20)';
  const log = await git.text([
    '-c',
    'core.quotePath=true',
    'log',
    '--first-parent',
    '--no-notes',
    format,
    ...raw,
    ...(options.flags ?? []),
    range,
    '--',
  ]);
  return log
    .split('\0\0')
    .slice(1)
    .map((entry) => {
      const [head = '', author = '', subject = '', op, ...files] = entry.split('\n');
      const [revision = '', seconds] = head.split(' ');
      const changes: LoggedCommit['changes'] = new Map();
      for (const line of files) {
        const [, before = '', after = '', path] = /^:\d+ \d+ (\w+) (\w+) \w+\t(.*)/.exec(line) ?? [];
        if (path) changes.set(path, { before: blob(before), after: blob(after) });
      }
      return {
        revision,
        at: new Date(Number(seconds) * 1000).toISOString(),
        author,
        subject,
        op: op || undefined,
        changes,
      };
    });
}
