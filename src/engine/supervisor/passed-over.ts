import type { Goal } from '../../core/model.ts';
import { unique } from '../../core/model.ts';
import type { RemoteBranches } from '../../workspace/clone/branches.ts';

/** A Goal and the branches that it could start from, as they were when it was tried. */
export interface Attempt {
  goal: string;
  tips: Map<string, string | undefined>;
}

/** The Goals that `--all` could not serve. Each is tried again once it has changed, or a branch that it starts from. */
export class PassedOver extends Map<string, Attempt> {
  constructor(private readonly remote: RemoteBranches) {
    super();
  }

  /** Taken before a Goal is opened, so that a change during a long `setup` is not missed. */
  async attemptAt(goal: Goal): Promise<Attempt> {
    if (!this.remote.defaultBranch) await this.remote.look([]);
    const names = unique([this.remote.defaultBranch, 'main', 'master', goal.into].flatMap((name) => name ?? []));
    await this.remote.look(names);
    return { goal: JSON.stringify(goal), tips: new Map(names.map((name) => [name, this.remote.tip(name)])) };
  }

  /** The branches to watch for their sake. */
  get branches(): string[] {
    return [...this.values()].flatMap(({ tips }) => [...tips.keys()]);
  }

  /** Whether the Goal was passed over, and nothing has happened since that could change that. */
  stillHolds(goal: Goal): boolean {
    const attempt = this.get(goal.id);
    return (
      attempt?.goal === JSON.stringify(goal) && [...attempt.tips].every(([name, tip]) => this.remote.tip(name) === tip)
    );
  }
}
