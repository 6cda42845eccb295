/** What the built-in `publish` refuses to commit or push: credentials, and files that were the person's own. */

import { LoopxError } from '../../../core/errors.ts';
import { credentialFailure } from '../../../core/landing/guards.ts';
import { secretValuesIn } from '../../../core/secrets.ts';
import { listed } from '../../../core/text.ts';
import { changesBetween, emptyTree, type FileChange } from '../../../git/diff.ts';
import type { Git } from '../../../git/git.ts';
import { readWorkTree, unstagedFiles } from '../../../git/worktree.ts';
import type { Runner } from '../runner.ts';
import { wasIgnored } from './turn-changes.ts';

/** What a commit adds by itself. What a merge only takes from one side was looked at where it was made. */
async function addedBy(git: Git, tree: string, parents: string[]): Promise<FileChange[]> {
  const sides = parents.length ? parents : [await emptyTree(git)];
  const [first = [], ...others] = await Promise.all(sides.map((side) => changesBetween(git, side, tree)));
  return first.filter(
    ({ path, oid }) => /[^0]/.test(oid) && others.every((changes) => changes.some((other) => other.path === path)),
  );
}

function requireHarmless({ session, config }: Runner, changes: FileChange[], cure = '') {
  const persons = changes.map(({ path }) => path).filter(wasIgnored(session));
  if (persons.length) {
    const message = `${listed(persons)} was ignored by git before the work began, so it is not the agent's to publish. Have git ignore it again.`;
    throw new LoopxError('not_agents_file', `${message}${cure}`);
  }
  const secrets = secretValuesIn(session.options.env);
  const failure = credentialFailure(changes, { allowed: config.allow_credentials, secrets });
  if (failure) throw new LoopxError(failure.code, `${failure.message}${cure}`);
}

/** Looks at the work tree as it would be committed. The index is not touched, so a refused file can still be ignored. */
export async function requireCommittable(run: Runner) {
  const { repo } = run.session;
  const [seen, { large }, merged] = await Promise.all([
    readWorkTree(repo),
    unstagedFiles(repo.git),
    repo.git.maybe(['rev-parse', '-q', '--verify', 'MERGE_HEAD']),
  ]);
  // Reading the work tree only hashes large files, and a diff needs their content.
  if (large.length) await repo.git.text(['hash-object', '-w', '--', ...large]);
  requireHarmless(
    run,
    await addedBy(
      repo.git,
      seen.tree,
      [seen.commit, merged].flatMap((id) => id ?? []),
    ),
  );
}

/** Looks at each commit that the remote lacks, since the agent or a hook may have made some. */
export async function requirePushable(run: Runner, remoteTips: Iterable<string>) {
  const { git } = run.session.repo;
  const input = ['HEAD', ...[...remoteTips].map((tip) => `^${tip}`)].join('\n');
  const outgoing = await git.text(['rev-list', '--parents', '--ignore-missing', '--stdin', '--not', '--remotes'], {
    input,
  });
  for (const [commit = '', ...parents] of outgoing ? outgoing.split('\n').map((line) => line.split(' ')) : []) {
    const cure = ` It is in the local commit ${commit.slice(0, 10)}, which must be amended or undone.`;
    requireHarmless(run, await addedBy(git, commit, parents), cure);
  }
}
