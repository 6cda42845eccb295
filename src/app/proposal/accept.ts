import type { Draft } from '../../core/draft.ts';
import { messageOf, refused } from '../../core/errors.ts';
import { FORMAT } from '../../core/format.ts';
import { locate } from '../../core/layout.ts';
import { describeProblem, unique } from '../../core/model.ts';
import { byAgent, requirePerson } from '../../core/people.ts';
import { settle } from '../../core/settle.ts';
import { shellWord } from '../../core/text.ts';
import { moveBranch, PROPOSALS } from '../../store/branches.ts';
import { Chain } from '../../store/chain.ts';
import { changesIn } from '../../store/changes.ts';
import { addUpgrade, commitWithReceipt, replay } from '../../store/transition.ts';
import type { Session, Written } from '../session/session.ts';
import { advanceState } from './advance.ts';
import { aboutCommit, baseOf, findProposal, type ProposalInput } from './find.ts';
import { failing, tryProposal } from './review.ts';

const COMMAND = 'proposal accept';

/** What the receipt keeps. */
interface Accepted {
  proposal: { name: string; head: string; summary: string };
}

/** Merges a proposal onto today's head in one transition, whose second parent is the proposal. A person's act. */
export async function acceptProposal(session: Session, input: ProposalInput): Promise<Written & Accepted> {
  const { store } = session;
  const op = session.operation(COMMAND, input);
  const repeat = async (head: string) => {
    const first = await replay<Accepted>(store, op, head, await store.history(head));
    return first && { revision: first.revision, ...first.result };
  };
  // The first run deleted the branch, so a repeat is answered before the branch is looked for.
  const first = session.options.op_id === undefined ? undefined : await repeat(await store.head());
  if (first) return { ok: true, op_id: op.opId, changed: false, ...first };

  const proposal = await findProposal(session, input);
  const { name, ref } = proposal;
  const { written, ...outcome } = await advanceState<Accepted & { revision: string; written?: Draft }>(
    session,
    op,
    async (head) => {
      const replayed = await repeat(head);
      if (replayed) return { value: replayed };
      const { tx, merged, changes, problems } = await tryProposal(session, head, proposal);
      if (problems.length) throw failing(name, problems.map(describeProblem));
      const [summary = '', ...lines] = changes;
      const result = { proposal: { name, head: proposal.head, summary } };
      requirePerson(tx, `accept proposal "${name}", which ${summary}`);
      if (merged) return { value: { revision: head, ...result } };
      tx.emit(undefined, 'proposal_accepted', { name, summary });
      for (const change of lines) tx.emit(undefined, 'proposed_change_applied', { change });
      settle(tx);
      const chain = new Chain(store.repo, await store.snapshot(head), []);
      if (chain.state.format < FORMAT) await addUpgrade(store, chain, op, tx.warnings);
      const history = chain.history();
      const { files } = changesIn(tx, chain.state, history);
      const todos = [...files.keys()].map(locate).flatMap((place) => (place?.kind === 'todos' && place.id) || []);
      const { events, context } = tx;
      const change = {
        parents: [chain.revision(), proposal.head],
        files,
        history,
        events,
        context,
        todos: unique(todos),
        result,
      };
      const commit = await commitWithReceipt(store, op, { ...change, warnings: tx.warnings });
      return { commit, value: { revision: commit, written: tx, ...result } };
    },
  );

  const warnings = written ? [...written.warnings, ...(await session.followUp(written))] : [];
  if ('name' in input && ref.startsWith(PROPOSALS))
    await moveBranch(store, ref, proposal.head, undefined).catch((error: unknown) => {
      warnings.push(`The proposal is accepted, and its branch stays. ${messageOf(error)}`);
    });
  return { ok: true, op_id: op.opId, changed: !!written, ...outcome, warnings: warnings.length ? warnings : undefined };
}

/** Deletes a proposal's branch. An agent may take back only its own. */
export async function rejectProposal(session: Session, input: ProposalInput) {
  const revision = await session.store.head();
  const { name, ref, head } = await findProposal(session, input);
  if (!(await baseOf(session, revision, { ref, head })))
    throw refused('branch_holds_code', `The branch ${name} holds code, and is no proposal.`, 'loopx proposal list');
  const [{ actor }, { by }] = [session.context(), await aboutCommit(session, head)];
  if (byAgent(actor) && by !== `${actor.kind} ${actor.id}`) {
    const message = `Proposal "${name}" is by ${by}, and an agent may take back only its own.`;
    throw refused('person_required', message, `loopx proposal reject ${shellWord(name)} --as-person`);
  }
  await moveBranch(session.store, ref, head, undefined);
  const { opId } = session.operation('proposal reject', input);
  return { ok: true as const, revision, op_id: opId, changed: true, proposal: { name, head } };
}
