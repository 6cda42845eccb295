import { acceptProposal, diffProposal, revertBadMerge } from '../../app/proposal/index.ts';
import { LoopxError } from '../../core/errors.ts';
import { durationMs, msBetween } from '../../core/time.ts';
import { text } from '../../render/markdown.ts';
import { BRANCH } from '../../store/authority.ts';
import { decline } from '../comments/answers.ts';
import { requireValidCommand } from '../comments/commands.ts';
import type { Threads } from '../comments/threads.ts';
import type { PullSummary } from '../port/model.ts';
import { duplicateSteps, type ForgeWrite } from './plan.ts';
import { closeAccepted, movedSince, proposalSteps, revertedSteps } from './proposal-plan.ts';
import type { Publisher } from './publisher.ts';
import { ThreadReader } from './read-threads.ts';
import { type Handler, respond } from './respond.ts';
import type { SyncState } from './state.ts';

const refOf = (number: number) => `refs/pull/${number}/head`;

/** Older merges are not verified again at every sync, except the last one. */
const VERIFY_MERGES_FOR_MS = durationMs('3d');

/** The pull requests against the state branch, through the passes of one sync. */
export class Proposals {
  private pulls: PullSummary[] = [];
  private readonly verified = new Map<number, { problems: string[]; revert?: string } | undefined>();

  constructor(
    private readonly run: SyncState,
    readonly publisher: Publisher,
  ) {}

  /** This comes before the state is read, so that nothing forged by a merge is ever acted on. */
  async undoBadMerges(listed: PullSummary[]) {
    const { run } = this;
    const { repository } = this.publisher;
    const all = listed.length >= repository.pageSize ? await repository.pulls({ base: BRANCH }) : listed;
    this.pulls = run.session.store.authority.remote ? all.filter(({ base }) => base === BRANCH) : [];
    const merged = this.pulls
      .filter(({ state }) => state === 'merged')
      .sort((a, b) => msBetween(a.closedAt ?? '', b.closedAt ?? ''));
    for (const [index, pull] of merged.entries()) {
      const { number, closedAt = '' } = pull;
      const isOld = index > 0 && msBetween(closedAt, run.session.now()) > VERIFY_MERGES_FOR_MS;
      if (run.dry || isOld || this.verified.get(number)) continue;
      const commit = await run.recordingFailure(number, () => repository.mergeCommit(pull));
      if (!commit) continue;
      const before = await run.session.store.head();
      const result = await run.recordingFailure(number, () =>
        revertBadMerge(run.session, { commit, ref: refOf(number) }),
      );
      this.verified.set(number, result);
      if (result?.revert && !(await run.session.repo.git.contains(before, result.revert)))
        run.recorded.push(`Revert the merge of PR #${number}`);
    }
  }

  async read(reader: ThreadReader) {
    const explained = reader.world
      .ours(reader.latest)
      .flatMap(({ key, comment }) => (key === 'reverted' ? comment.thread : []));
    for (const { number, state } of this.pulls) {
      const unexplained =
        this.verified.get(number)?.revert && explained.filter((thread) => thread === number).length !== 1;
      if (state === 'open' || unexplained) await reader.read(number);
    }
  }

  async steps({ world }: ThreadReader): Promise<ForgeWrite[]> {
    const { repository } = this.publisher;
    const steps: ForgeWrite[] = [];
    for (const { number } of this.pulls) {
      const thread = world.threads.get(number);
      const { revert, problems = [] } = this.verified.get(number) ?? {};
      if (thread && revert) steps.push(...revertedSteps(world, thread, revert, problems));
      const head = thread?.open && thread.pull?.head;
      if (!thread || !head) continue;
      await this.run.recordingFailure(number, async () => {
        const judged = await diffProposal(this.run.session, { ref: refOf(number), head }).catch(ignoreMovedProposal);
        if (judged?.proposal.status === 'merged' && !repository.noticesPushedMerges) steps.push(closeAccepted(number));
        if (!judged || judged.proposal.status === 'merged') return;
        steps.push(...proposalSteps(world, thread, judged.proposal, await repository.statuses(head)));
      });
    }
    return steps;
  }

  /**
   * One pass over a separate state repository. Only `/loopx accept` is taken there, since Gates are asked in the
   * code's.
   */
  async planForStateRepository(): Promise<{ world: Threads; steps: ForgeWrite[] }> {
    const reader = await ThreadReader.open(this.run, this.publisher);
    await this.read(reader);
    for (const number of reader.withUnansweredCommand) await reader.read(number);
    const onlyAccept: Handler = async (...call) => {
      const reply = await this.accept(...call);
      if (reply) return reply;
      throw decline(
        'This repository takes only `/loopx accept`, on a proposal. Send other commands in the repository of the code.',
      );
    };
    const replies = await respond(this.run, reader.world, this.publisher, [onlyAccept]);
    const { world } = reader;
    return { world, steps: [...duplicateSteps(world), ...replies, ...(await this.steps(reader))] };
  }

  readonly accept: Handler = async (session, request, command) => {
    const { world, thread, comment } = request;
    const { pull } = thread;
    if (pull?.base !== BRANCH || (command.verb !== 'accept' && command.verb !== 'fix')) return undefined;
    requireValidCommand(request, command);
    if (command.verb === 'fix')
      throw decline('Agents do not repair proposals. Push to its branch, or ask for another with `/loopx todo TEXT`.');
    if (pull.state !== 'open') throw decline(`This proposal is ${pull.state} already.`);
    if (movedSince(world, thread, comment))
      throw decline('The proposal has changed since its last summary. Read the new one, and accept again.');
    if (this.run.dry) return 'Accepted.';
    const { changed, proposal } = await acceptProposal(session, { ref: refOf(pull.number), head: pull.head });
    if (changed) this.run.recorded.push(`Accept the proposal of PR #${pull.number}`);
    await this.run.refresh();
    return `Accepted: it ${text(proposal.summary)}.`;
  };
}

/** Passes over a proposal that was pushed to meanwhile. That push starts another sync, which judges it. */
function ignoreMovedProposal(error: unknown): undefined {
  if (!(error instanceof LoopxError && error.code === 'proposal_moved')) throw error;
}
