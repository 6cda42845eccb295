import { EXIT, invalid, LoopxError } from '../../core/errors.ts';
import { describeProblem } from '../../core/model.ts';
import { clip, plural } from '../../core/text.ts';
import { verifyRevision } from '../../store/verify.ts';
import { diffProposal, failing, indented } from '../proposal/review.ts';
import type { Session } from '../session/session.ts';

export interface VerifyInput {
  /** Judge only the commits after this one. */
  since?: string;
  /** Judge this proposal or branch against today's state, in place of the state's own history. */
  proposal?: string;
}

async function baseFor({ repo }: Session, revision: string, since: string): Promise<string> {
  const base = await repo.git.maybe(['rev-parse', '-q', '--verify', '--end-of-options', `${since}^{commit}`]);
  if (base && (await repo.git.contains(revision, base))) return base;
  throw invalid('unknown_revision', `${clip(since, 80)} is no commit of the state branch.`, 'loopx log');
}

/** Checks the schemas, the rules, the append-only files and the receipt of every commit. */
export async function verify(session: Session, input: VerifyInput = {}) {
  if (input.proposal !== undefined) {
    if (input.since !== undefined) throw invalid('invalid_input', 'Give --since or --proposal, not both.');
    const { revision, proposal } = await diffProposal(session, { name: input.proposal });
    if (proposal.problems.length) throw failing(proposal.name, proposal.problems, 'verify_failed');
    return { ok: true as const, revision, commits: 0, problems: [], proposal };
  }
  const revision = await session.store.head(session.options);
  const base = input.since === undefined ? undefined : await baseFor(session, revision, input.since);
  const { commits, problems, cut } = await verifyRevision(session.store, revision, {
    base,
    offline: session.options.offline,
  });
  const warnings = cut
    ? [`This clone is shallow, so the commits up to ${cut.slice(0, 10)} were not judged.`]
    : undefined;
  if (problems.length === 0) return { ok: true as const, revision, commits, problems, warnings };
  const message = `The state has ${plural(problems.length, 'problem')}:${indented(problems.map(describeProblem))}`;
  throw new LoopxError('verify_failed', message, {
    exit: EXIT.refused,
    next: ['loopx doctor'],
    facts: { revision, problems: problems.slice(0, 200) },
  });
}
