import { join } from 'node:path';
import type { TurnAgent } from '../../agents/turn/run.ts';
import type { LoadedConfig } from '../../app/config/loaded.ts';
import type { Session } from '../../app/session/session.ts';
import type { Config, Goal, Turn } from '../../core/model.ts';
import type { Git } from '../../git/git.ts';
import { goalFolder } from '../../workspace/clone/folders.ts';
import type { WorkTree, WorkTreeOptions } from '../../workspace/work-tree.ts';
import type { RunContext } from './context.ts';

/** The name of a Goal's folder and lock. Each named agent has its own, so that several can work from one clone. */
export const folderNameOf = ({ named }: RunContext, id: string) => (named ? `${id}.${named.actor.id}` : id);

/** One Goal that this run works on: its config, its agents and its work trees. */
export abstract class ServedGoal {
  readonly folder: string;
  readonly logFolder: string;
  /** A session for this Goal, which has no work tree. */
  session: Session;
  /** The user's own commands around each turn of a named agent. */
  readonly steps: Pick<Config, 'before_turn' | 'publish'>;
  /** Why the last plan or audit turn here failed. They have no Todo on which a note could tell the next agent. */
  readonly lastFaults = new Map<Turn['kind'], string | undefined>();
  /** How checks of the acceptance failed, if they did, by check and commit. */
  readonly acceptanceTrials = new Map<string, { failure?: { summary: string; details: string } }>();
  protected treeOptions: Omit<WorkTreeOptions, 'config'> = {};

  constructor(
    readonly run: RunContext,
    readonly id: string,
    loaded: LoadedConfig,
    readonly agents: TurnAgent[],
  ) {
    this.folder = goalFolder(run.clone.folder, folderNameOf(run, id));
    this.logFolder = join(run.named?.user.local.folder ?? this.folder, 'logs');
    this.session = run.clone.session.with({ goal_id: id }).withPinnedConfig(loaded);
    this.steps = run.named ? loaded.config : {};
  }

  /** Whether it was opened for the Goal as that is now. If not, it starts no turn, and another takes its place. */
  abstract isCurrent(goal: Goal): boolean;

  /** A session in a work tree, for Conditions that run a check. */
  abstract sessionForConditions(): Promise<Session>;

  /** Takes in the edits of a config that no commit pins. Throws if that is broken, and then keeps the last good one. */
  async reloadConfig() {}

  get git(): Git {
    return this.session.repo.git;
  }

  /** A work tree by name. It is made on first use, at that commit. */
  tree(name: string, commit: string): Promise<WorkTree> {
    const { clone } = this.run;
    const options = { config: this.session.config, ...this.treeOptions };
    return clone.trees.workTree(clone, { goalId: folderNameOf(this.run, this.id), name, commit, ...options });
  }

  /** This Goal's session in one of its work trees. */
  sessionIn(tree: WorkTree): Session {
    return this.session.inWorkTree(tree.checkout());
  }

  async removeTrees() {
    const { trees, repo, folder } = this.run.clone;
    await trees.removeWorkTrees(repo.git, folder, folderNameOf(this.run, this.id));
  }
}
