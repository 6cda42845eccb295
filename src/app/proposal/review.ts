import type { Draft } from '../../core/draft.ts';
import type { ErrorCode } from '../../core/error-codes.ts';
import { EXIT, LoopxError } from '../../core/errors.ts';
import { locate } from '../../core/layout.ts';
import { describeProblem, type StateProblem } from '../../core/model.ts';
import type { RecordChange } from '../../core/proposal/change.ts';
import { type Merged, mergeProposal } from '../../core/proposal/merge.ts';
import { type WholeText, wholeTexts } from '../../core/proposal/words.ts';
import { credentialIn } from '../../core/secrets.ts';
import { oneLine, shellWord } from '../../core/text.ts';
import { BRANCH } from '../../store/authority.ts';
import { PROPOSALS, proposalHeads } from '../../store/branches.ts';
import { fieldsIn, judgeEdit } from '../../store/edits.ts';
import { formatAt } from '../../store/load.ts';
import { diffOf, textsOf } from '../../store/mainline.ts';
import { draftOf } from '../../store/store.ts';
import type { Session } from '../session/session.ts';
import { aboutCommit, baseOf, findProposal, type Proposal, type ProposalInput } from './find.ts';

/** What a proposal changed since it left the state's history, and each change that no proposal may make. */
async function readProposal(session: Session, base: string, head: string) {
  const { git } = session.repo;
  const changed = await diffOf(git, base, head);
  const textOf = textsOf(git, [...changed.values()]);
  const format = formatAt(git, base);
  const records: RecordChange[] = [];
  const problems: StateProblem[] = [];
  for (const [file, { before, after }] of changed) {
    const [old, text] = [textOf(before), textOf(after)];
    const { kind, goal = '', id = '' } = locate(file) ?? {};
    const secret = !credentialIn(old ?? '') && credentialIn(text ?? '');
    const problem = secret
      ? { goal, file, line: 1, message: `seems to hold ${secret}` }
      : judgeEdit(file, old, text, format);
    if (problem) problems.push(problem);
    else if (kind !== 'progress')
      records.push({
        file,
        goal,
        kind: kind as RecordChange['kind'],
        id,
        before: fieldsIn(file, old, format),
        after: fieldsIn(file, text, format),
      });
  }
  return { records, problems };
}

/** Merges a proposal into a draft of the state at `revision`. `merged` says that the state holds its commit already. */
export async function tryProposal(
  session: Session,
  revision: string,
  { ref, head }: Proposal,
): Promise<Merged & { tx: Draft; merged: boolean; texts?: WholeText[] }> {
  const { store } = session;
  const tx = draftOf(await store.snapshot(revision), await store.history(revision), session.context());
  const base = await baseOf(session, revision, { ref, head });
  if (!base) {
    const problem = { file: 'loopx.yaml', line: 1, message: `the branch does not start from ${BRANCH}` };
    return { tx, merged: false, changes: ['changes nothing'], problems: [problem] };
  }
  const { records, problems } = await readProposal(session, base, head);
  const merge = mergeProposal(tx, records);
  const changes = problems.length && !records.length ? ['changes no plan field'] : merge.changes;
  const texts = wholeTexts(records);
  return {
    tx,
    merged: base === head,
    changes,
    texts: texts.length ? texts : undefined,
    problems: [...problems, ...merge.problems],
  };
}

export interface Review {
  name: string;
  branch: string;
  head: string;
  by: string;
  at: string;
  /** `ready` can be accepted, `failing` has problems, and `merged` is in the state already. */
  status: 'ready' | 'failing' | 'merged';
  /** The change in words: a summary, then a line for each change. */
  changes: string[];
  /** The new values that those lines cut short. */
  texts?: WholeText[];
  problems: string[];
}

export async function reviewAt(session: Session, revision: string, proposal: Proposal): Promise<Review> {
  const { name, ref, head } = proposal;
  const { by, at } = await aboutCommit(session, head);
  const { changes, texts, problems, merged } = await tryProposal(session, revision, proposal);
  const status = merged ? 'merged' : problems.length ? 'failing' : 'ready';
  const branch = ref.replace('refs/heads/', '');
  return { name, branch, head, by, at, status, changes, texts, problems: problems.map(describeProblem) };
}

/** What a proposal would do to today's state, and what stops it. A bad proposal gives problems, and is no error. */
export async function diffProposal(session: Session, input: ProposalInput) {
  const revision = await session.store.head(session.options);
  return {
    ok: true as const,
    revision,
    proposal: await reviewAt(session, revision, await findProposal(session, input)),
  };
}

export async function listProposals(session: Session) {
  const revision = await session.store.head(session.options);
  const proposals: Review[] = [];
  for (const [name, head] of await proposalHeads(session.store, session.options))
    proposals.push(await reviewAt(session, revision, { name, head, ref: PROPOSALS + name }));
  return { ok: true as const, revision, proposals };
}

export const failing = (name: string, problems: string[], code: ErrorCode = 'proposal_failed') =>
  new LoopxError(code, `Proposal "${name}" cannot be accepted:${indented(problems)}`, {
    exit: EXIT.refused,
    next: ['loopx proposal open PLAN.yaml --name NAME --replace', `loopx proposal reject ${shellWord(name)}`],
    facts: { problems: problems.slice(0, 200) },
  });

/** Lines under a message. */
export const indented = (lines: string[]) =>
  [...lines.slice(0, 20), ...(lines.length > 20 ? [`and ${lines.length - 20} more`] : [])]
    .map((line) => `\n  ${oneLine(line, 600)}`)
    .join('');
