import { EXIT, invalid, LoopxError } from '../core/errors.ts';
import { describeProblem } from '../core/model.ts';
import { plural } from '../core/text.ts';
import { verifyRevision } from '../store/verify.ts';
import type { Session } from './session.ts';

/** Checks the schemas, the rules, the append-only files and the receipt of every commit. */
export async function verify(session: Session, input: { since?: string } = {}) {
  const revision = await session.store.head({ offline: session.options.offline });
  const base =
    input.since &&
    (await session.repo.git.maybe(['rev-parse', '-q', '--verify', '--end-of-options', `${input.since}^{commit}`]));
  if (input.since && !base)
    throw invalid('unknown_revision', `${input.since} is no commit in this clone.`, 'loopx log');
  const { commits, problems } = await verifyRevision(session.store, revision, base);
  if (problems.length === 0) return { ok: true as const, revision, commits, problems };
  const lines = problems.slice(0, 20).map((problem) => `\n  ${describeProblem(problem)}`);
  throw new LoopxError('verify_failed', `The state has ${plural(problems.length, 'problem')}:${lines.join('')}`, {
    exit: EXIT.refused,
    next: ['loopx doctor'],
    facts: { revision, problems: problems.slice(0, 200) },
  });
}
