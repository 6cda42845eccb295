import type { TurnAgent } from '../../agents/turn/run.ts';
import type { LoadedConfig } from '../../app/config/loaded.ts';
import type { Session } from '../../app/session/session.ts';
import { refused } from '../../core/errors.ts';
import type { Goal } from '../../core/model.ts';
import { branchRef } from '../../workspace/clone/branches.ts';
import type { Trial } from '../delivery/trial.ts';
import type { RunContext } from '../supervisor/context.ts';
import { ServedGoal } from '../supervisor/served-goal.ts';

/** Runs the Goal's checks on a commit that is meant to follow a tip. */
export type TryOnTip = (tip: string, commit: string) => Promise<Trial>;

const MOST_BUILT = 100;

/** A Goal whose work lands on a branch, `into`. Its commands come from the config that it has pinned. */
export class LandingGoal extends ServedGoal {
  /** Commits that are known to be on `into`, at or before its tip. */
  private readonly reached = new Set<string>();
  /** The generation of the private clone that has those commits. */
  private reachedIn = this.run.clone.generation;
  /** What has been built on the way to `into`. A job starts on the very commit that the lander then lands. */
  private readonly built = new Map<string, Promise<string | string[]>>();
  /** The commit of the base branch that this run has seen fail by itself. */
  failedBase?: string;
  /** After a batch has failed: how many of the first ready Todos may hold the cause. */
  suspects = 0;

  constructor(
    run: RunContext,
    id: string,
    readonly branches: { into: string; base: string },
    /** The config, and the commit that it was read from. */
    readonly pinned: LoadedConfig & { commit?: string },
    agents: TurnAgent[],
  ) {
    super(run, id, pinned, agents);
  }

  isCurrent(goal: Goal): boolean {
    return goal.config === this.pinned.commit;
  }

  async sessionForConditions(): Promise<Session> {
    const tip = await this.tip(await this.session.peek((tx) => this.session.goal(tx).progress.tip));
    const tree = this.tree('conditions');
    await tree.checkOut(tip);
    await tree.prepare({ signal: this.run.signal });
    return this.sessionIn(tree).with({ signal: this.run.signal });
  }

  /** The tip of `into`, with its commits in the clone. It is at least the one that the state has recorded. */
  async tip(recorded: string | undefined): Promise<string> {
    const { branches, clone } = this.run;
    if (this.reachedIn !== clone.generation) this.reached.clear();
    this.reachedIn = clone.generation;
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

  buildOnce(name: string, build: () => Promise<string | string[]>): Promise<string | string[]> {
    const key = `${this.run.clone.generation} ${name}`;
    const building = this.built.get(key) ?? build();
    this.built.set(key, building);
    building.catch(() => this.built.delete(key));
    for (const oldest of [...this.built.keys()].slice(0, -MOST_BUILT)) this.built.delete(oldest);
    return building;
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
}
