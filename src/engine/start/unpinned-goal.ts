import { loadConfig } from '../../app/config/load.ts';
import type { Session } from '../../app/session/session.ts';
import { type Delivery, deliveryOf } from '../../core/delivery.ts';
import { invalid } from '../../core/errors.ts';
import { type Goal, same } from '../../core/model.ts';
import { requireUserClone } from '../clone/user-clone-gone.ts';
import { requireWorkingHooks, takeUpRepository } from '../commit/at-start.ts';
import { defaultTip } from '../delivery/push.ts';
import type { RunContext } from '../supervisor/context.ts';
import type { NamedAgent } from '../supervisor/named-agent.ts';
import { ServedGoal } from '../supervisor/served-goal.ts';
import { learnSetupHosts } from './first-trial.ts';
import { takeLimits } from './limits.ts';
import { prepareSandbox } from './sandbox.ts';

/** A Goal that has no branch to land on. It pins no config, so its commands are those of the user's work tree. */
export class UnpinnedGoal extends ServedGoal {
  constructor(
    run: RunContext,
    id: string,
    readonly named: NamedAgent,
    readonly delivery: Delivery,
    /** Under delivery by push, it takes the finished work of every Todo that names no branch. */
    readonly sharedBranch?: string,
  ) {
    super(run, id, { config: named.user.config, digests: [] }, named.agents);
    this.treeOptions = { borrowsDependencies: true, borrowsSubmodules: delivery === 'work_tree' };
  }

  isCurrent(goal: Goal): boolean {
    return deliveryOf(goal) === this.delivery;
  }

  async sessionForConditions(): Promise<Session> {
    return this.named.user.reopen().catch(() => this.named.user);
  }

  /** Only checks and notifiers follow the file, so that no edit changes how the agent is started. */
  override async reloadConfig() {
    requireUserClone(this.named.user);
    const { config, digests } = await loadConfig(this.named.user.repo);
    const now = { ...this.named.user.config, checks: config.checks, notify: config.notify };
    const isKnown = same(now, this.session.config) && same(digests, [...(this.session.context().checks ?? [])]);
    if (!isKnown) this.session = this.session.withPinnedConfig({ config: now, digests });
  }
}

/**
 * Under `done_when: pushed`, work goes to the branch that the user is on, if the remote has that. The git steps of the
 * config ask for a branch for each Todo instead.
 */
async function sharedBranchOf({ branches }: RunContext, { config, repo }: Session): Promise<string | undefined> {
  if (config.before_turn || config.publish?.use) return undefined;
  const current = await repo.git.maybe(['symbolic-ref', '-q', '--short', 'HEAD']);
  return current && (await branches.freshTip(current)) ? current : undefined;
}

export async function openUnpinnedGoal(run: RunContext, named: NamedAgent, goal: Goal): Promise<ServedGoal> {
  const delivery = deliveryOf(goal);
  if (delivery !== 'work_tree' && !run.clone.codeRemote)
    throw invalid(
      'no_code_remote',
      `Goal "${goal.id}" is done when its code is ${goal.done_when}, and this clone has no "origin".`,
      'git remote add origin URL',
    );
  const sharedBranch = delivery === 'push' ? await sharedBranchOf(run, named.user) : undefined;
  const served = new UnpinnedGoal(run, goal.id, named, delivery, sharedBranch);
  await served.reloadConfig();
  const staysHere = delivery === 'work_tree';
  await takeUpRepository(run.clone, named.user.config, { git: named.user.repo.git, commit: 'HEAD', staysHere });
  await prepareSandbox(served, named.user);
  await learnSetupHosts(served);
  if (!staysHere) await requireWorkingHooks(served, async () => (await defaultTip(served)).tip);
  await takeLimits(served);
  return served;
}
