import { join } from 'node:path';
import type { TurnAgent } from '../../agents/turn/run.ts';
import type { LoadedConfig } from '../../app/config/loaded.ts';
import type { Session } from '../../app/session/session.ts';
import type { Config, Goal, Turn } from '../../core/model.ts';
import type { Git } from '../../git/git.ts';
import type { LocalRun } from '../../proof/checks.ts';
import { KnownRuns } from '../../proof/known-runs.ts';
import { oneAtATime } from '../../system/one-at-a-time.ts';
import { goalFolder } from '../../workspace/clone/folders.ts';
import type { TreeRequest } from '../../workspace/tree-manager.ts';
import type { Preparing, WorkTree, WorkTreeOptions } from '../../workspace/work-tree.ts';
import { AddedDependencies } from '../job/added-dependencies.ts';
import type { RunContext } from './context.ts';
import { LineSearches } from './line-searches.ts';
import { TodoTurns } from './todo-turns.ts';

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
  readonly acceptanceTrials = new Map<string, { runs: LocalRun[]; failure?: { summary: string; details: string } }>();
  /** The agents of roles whose model their host has refused. */
  readonly unknownModels = new Set<string>();
  /** The agents that have ended a turn well in this run. */
  readonly workingModels = new Set<string>();
  knownRuns = new KnownRuns();
  readonly lineSearches = new LineSearches(this);
  readonly todoTurns = new TodoTurns();
  readonly addedDependencies: AddedDependencies;
  private readonly bareTreeTurns = oneAtATime();
  protected treeOptions: Omit<WorkTreeOptions, 'config'> = {};

  constructor(
    readonly run: RunContext,
    readonly id: string,
    loaded: LoadedConfig,
    readonly agents: TurnAgent[],
  ) {
    this.folder = goalFolder(run.clone.folder, folderNameOf(run, id));
    this.addedDependencies = new AddedDependencies(this.folder);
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

  private get treeRequest(): TreeRequest {
    return { goalId: folderNameOf(this.run, this.id), config: this.session.config, ...this.treeOptions };
  }

  /** A work tree by name. */
  tree(name: string): WorkTree {
    return this.run.clone.trees.workTree(this.run.clone, name, this.treeRequest);
  }

  /**
   * Lends `use` a tree that holds a commit's files, `copy`, and what `setup` and `build` make of them, and nothing else.
   * Throws `setup_failed` or `build_failed`.
   */
  inCleanTree<T>(commit: string, how: Preparing, use: (tree: WorkTree) => Promise<T>): Promise<T> {
    return this.run.clone.trees.withCleanTree(this.run.clone, this.treeRequest, async (tree) => {
      await tree.checkOut(commit);
      await tree.prepare({ ...how, reinstalls: this.addedDependencies.all });
      return use(tree);
    });
  }

  /** Lends `use` a tree in which neither an agent nor `setup` has run. */
  inBareTree<T>(use: (tree: WorkTree) => Promise<T>): Promise<T> {
    return this.bareTreeTurns(() => use(this.tree('check-bare')));
  }

  /** This Goal's session in one of its work trees. */
  sessionIn(tree: WorkTree, { newLog } = tree.checkout()): Session {
    return this.session.inWorkTree({ ...tree.checkout(), newLog }).withLaunching({ policy: tree.launcher.policy });
  }

  /** What has passed in them is forgotten too. */
  async removeTrees() {
    this.knownRuns = new KnownRuns();
    const { trees, folder } = this.run.clone;
    await trees.removeWorkTrees(folder, folderNameOf(this.run, this.id));
  }
}
