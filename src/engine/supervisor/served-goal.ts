import type { AgentSpec } from '../../agents/turn/types.ts';
import type { LoadedConfig } from '../../app/config/loaded.ts';
import type { Session } from '../../app/session/session.ts';
import { refused } from '../../core/errors.ts';
import type { Turn } from '../../core/model.ts';
import { branchRef } from '../../workspace/clone/branches.ts';
import { goalFolder } from '../../workspace/clone/folders.ts';
import type { WorkTree } from '../../workspace/work-tree.ts';
import type { RunContext } from './context.ts';

/** One Goal that this run works on: its branch, its pinned config, its agents and its work trees. */
export class ServedGoal {
  readonly folder: string;
  /** A session for this Goal, which has no work tree. */
  readonly session: Session;
  /** Why the last plan or audit turn here failed. They have no Todo on which a note could tell the next agent. */
  readonly lastFaults = new Map<Turn['kind'], string | undefined>();
  /** Commits that are known to be on `into`, at or before its tip. */
  private readonly reached = new Set<string>();

  constructor(
    readonly run: RunContext,
    readonly id: string,
    readonly branches: { into: string; base: string },
    /** The config, and the commit that it was read from. */
    readonly pinned: LoadedConfig & { commit?: string },
    readonly agents: AgentSpec[],
  ) {
    this.folder = goalFolder(run.clone.folder, id);
    this.session = run.clone.session.with({ goal_id: id }).withPinnedConfig(pinned);
  }

  /** A work tree by name. It is made on first use, at that commit. */
  tree(name: string, commit: string): Promise<WorkTree> {
    const { clone } = this.run;
    return clone.trees.workTree(clone, { goalId: this.id, name, commit, config: this.pinned.config });
  }

  /** This Goal's session in one of its work trees. */
  sessionIn(tree: WorkTree): Session {
    return this.session.inWorkTree(tree.checkout());
  }

  /** The tip of `into`, with its commits in the clone. It is at least the one that the state has recorded. */
  async tip(recorded: string | undefined): Promise<string> {
    const { branches } = this.run;
    const seen = branches.tip(this.branches.into);
    if (seen && this.reached.has(seen) && (!recorded || this.reached.has(recorded))) return seen;
    const tip = (await branches.freshTip(this.branches.into)) ?? (await this.recreateBranch(recorded));
    this.noteReached(tip, recorded);
    return tip;
  }

  /** Brings a commit of `into` here, also when that branch has been deleted. Returns whether the remote still has it. */
  async fetchLanded(commit: string): Promise<boolean> {
    return (await this.run.branches.fetch(commit, this.branches.into)) || this.run.branches.fetch(commit, undefined);
  }

  noteReached(...commits: (string | undefined)[]) {
    for (const commit of commits) if (commit) this.reached.add(commit);
  }

  /** A forge may delete the branch when it is merged, though work remains. Only then does the base branch hold its work. */
  private async recreateBranch(recorded: string | undefined): Promise<string> {
    const { branches } = this.run;
    const { into, base } = this.branches;
    const isHere = recorded && ((await branches.fetch(recorded, base)) || (await this.fetchLanded(recorded)));
    const isMerged = await this.session.peek((tx) => this.session.goal(tx).progress.handover?.merged);
    const start = isHere ? recorded : isMerged && (await branches.freshTip(base));
    if (!start)
      throw refused(
        'code_missing',
        `${into} was deleted, and the remote no longer has its work. Push it again from a clone that has it or, if it was merged, from ${base}.`,
        'git ls-remote',
      );
    await branches.push([{ ref: branchRef(into), from: null, to: start }]);
    return start;
  }

  async removeTrees() {
    const { trees, repo, folder } = this.run.clone;
    await trees.removeWorkTrees(repo.git, folder, this.id);
  }
}
