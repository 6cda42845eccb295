import type { Draft } from '../../core/draft.ts';
import { invalid, refused } from '../../core/errors.ts';
import { chosenId } from '../../core/ids.ts';
import { locate } from '../../core/layout.ts';
import { clip, oneLine } from '../../core/text.ts';
import { STATE_REF } from '../../store/authority.ts';
import { headOf, moveBranch, PROPOSALS } from '../../store/branches.ts';
import { changesIn, checkedYaml } from '../../store/changes.ts';
import { type Files, writeCommits } from '../../store/commit.ts';
import type { StoredHistory } from '../../store/history.ts';
import type { Snapshot } from '../../store/snapshot.ts';
import { draftOf } from '../../store/store.ts';
import { digest } from '../../system/digest.ts';
import { applyPlanTo, type PlanSource, readPlan } from '../goal/goal.ts';
import type { Session } from '../session/session.ts';
import { aboutCommit, baseOf } from './find.ts';
import { failing, type Review, reviewAt } from './review.ts';

export type OpenProposalInput = PlanSource & {
  name: string;
  /** For a sandbox that may push only to branches of its own. */
  branch?: string;
  /** Take the place of an earlier proposal on that branch. */
  replace?: boolean;
};

/** Every transition changes `updated_at`, so a proposal that changed it too would rarely merge as text. */
function planFiles(tx: Draft, base: Snapshot, history: StoredHistory): Files {
  const { files, next } = changesIn(tx, base, history);
  for (const [path, text] of files) {
    const [old, now, kind] = [base.records.get(path), next.records.get(path), locate(path)?.kind];
    if (text && old && now && (kind === 'todos' || kind === 'goal'))
      files.set(path, checkedYaml(kind, { ...JSON.parse(now), updated_at: JSON.parse(old).updated_at }, old));
  }
  return files;
}

async function refFor(session: Session, name: string, branch?: string): Promise<string> {
  const ref = branch === undefined ? PROPOSALS + name : `refs/heads/${branch.trim()}`;
  if (ref !== STATE_REF && (await session.repo.git.run(['check-ref-format', ref])).ok) return ref;
  throw invalid('invalid_input', `"${clip(branch ?? '', 80)}" cannot be the branch of a proposal.`);
}

/** Commits a plan to a branch of its own. The state does not change, so anyone may propose what only a person may do. */
export async function openProposal(session: Session, input: OpenProposalInput) {
  const { store, repo } = session;
  const name = chosenId(input.name);
  const [file, ref] = [await readPlan(session, input), await refFor(session, name, input.branch)];
  const branch = ref.replace('refs/heads/', '');
  const { opId, author } = session.operation('proposal open', input);
  const revision = await store.head();
  const plan = digest(JSON.stringify([file.value, session.identity.goalId]));
  const old = await headOf(store, ref);
  const review = (head: string) => reviewAt(session, revision, { name: input.branch ? branch : name, ref, head });
  const answer = async (proposal: Review, changed: boolean, said: string[] = []) => {
    const forge = await session.forge();
    const { url, warning } = await forge.openProposalPull({ branch, name, changes: proposal.changes });
    const warnings = warning ? [...said, warning] : said;
    return {
      ok: true as const,
      revision,
      op_id: opId,
      changed,
      proposal,
      url,
      warnings: warnings.length ? warnings : undefined,
    };
  };

  if (old) {
    const base = await baseOf(session, revision, { ref, head: old });
    if (!base) {
      const message = `The branch ${branch} holds code, and a proposal would overwrite it. Name a new branch.`;
      throw refused('branch_holds_code', message, `loopx proposal open PLAN.yaml --name ${name} --branch NEW-BRANCH`);
    }
    const about = await aboutCommit(session, old);
    if (base !== old && !input.replace) {
      if (about.plan === plan) return answer(await review(old), false);
      throw refused(
        'proposal_exists',
        `${branch} holds another proposal, by ${about.by}. Choose another name, or add --replace.`,
        `loopx proposal diff ${input.branch ? branch : name}`,
      );
    }
  }

  const [snapshot, history] = [await store.snapshot(revision), await store.history(revision)];
  const context = session.context();
  const { kind, id } = context.actor;
  const tx = draftOf(snapshot, history, { ...context, actor: { kind: 'person', id, confirmed: true } });
  tx.isProposal = true;
  try {
    const { created, applied } = applyPlanTo(session, tx, file.value);
    if (!created && applied.added + applied.changed === 0)
      throw invalid('empty_proposal', 'The plan changes nothing, so there is nothing to propose.', 'loopx todo list');
  } catch (error) {
    throw file.locate(error);
  }
  const commit = {
    files: planFiles(tx, snapshot, history),
    message: `Propose ${name}\n\n[skip ci]\n\nLoopx-Plan: ${plan}\nLoopx-Actor: ${kind} ${oneLine(id)}\n`,
    author,
    at: context.now,
  };
  const head = writeCommits(repo, [revision], [commit], tx.warnings)[0] as string;
  const proposal = await review(head);
  if (proposal.problems.length) throw failing(name, proposal.problems);
  await moveBranch(store, ref, old, head);
  return answer(proposal, true, tx.warnings);
}
