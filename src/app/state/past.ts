import { invalid } from '../../core/errors.ts';
import { clip } from '../../core/text.ts';
import { after, durationMs, parseTime } from '../../core/time.ts';
import { commitsIn } from '../../store/log.ts';
import type { Session } from '../session/session.ts';

/** The state commit and the time that a typed moment stands for: a revision, a time, or a duration before now. */
export async function momentOf(session: Session, head: string, typed: string) {
  const { git } = session.repo;
  const commit = await git.maybe(['rev-parse', '--verify', '-q', '--end-of-options', `${typed}^{commit}`]);
  if (commit && (await git.maybe(['merge-base', commit, head])) === commit) {
    const [{ op, at } = { at: session.now() }] = await commitsIn(git, commit, { flags: ['-n1'] });
    return { revision: commit, now: (op && (await session.store.history(commit)).receipt(op)?.at) || at };
  }
  const isAgo = /^(\d{1,3}\s*[smhdw][a-z]*\s*)+$/i.test(typed);
  if (!isAgo && !/^\d+[-/.]\d/.test(typed))
    throw invalid(
      'unknown_revision',
      `"${clip(typed, 80)}" is neither a revision of the state branch nor a time.`,
      'loopx log',
    );
  const now = isAgo ? after(session.now(), -durationMs(typed)) : parseTime(typed);
  const [last] = await commitsIn(git, head, { flags: ['-n1', `--min-age=${Math.floor(Date.parse(now) / 1000)}`] });
  if (!last) throw invalid('unknown_revision', `There was no state yet at ${now}.`, 'loopx log');
  return { revision: last.revision, now };
}

/** The receipts of the last `limit` transitions, or of all, oldest first. Their times alone would not order them. */
export async function receiptsUpTo(session: Session, revision: string, limit?: number) {
  const commits = await commitsIn(session.repo.git, revision, { flags: limit ? [`-n${limit}`] : [] });
  const history = await session.store.history(revision);
  return commits.flatMap(({ op }) => (op && history.receipt(op)) || []).reverse();
}
