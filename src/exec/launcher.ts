import { secretValuesIn } from '../core/secrets.ts';
import type { Env } from '../system/env.ts';
import { usersProgram } from './away.ts';
import type { Command, CommandExit } from './command.ts';
import { environmentFor } from './environment.ts';
import { joinReach, type LaunchPolicy, type Purpose } from './policy.ts';
import { ROLES } from './roles.ts';

export type Launch = Command & Purpose;

/** The one way to start code that is not ours. */
export class Launcher {
  constructor(readonly policy: LaunchPolicy) {}

  /** The user's secret values, which must reach no log, record or commit. */
  get secrets(): string[] {
    return [
      ...secretValuesIn(this.policy.env),
      ...(this.policy.secrets ?? []),
      ...(this.policy.sandbox?.secrets ?? []),
    ];
  }

  /** The same launcher, with the sandbox as a config widens it. */
  allowing(allowances: LaunchPolicy['allowances']): Launcher {
    return new Launcher({ ...this.policy, allowances });
  }

  inAgentsTree(): Launcher {
    return new Launcher({ ...this.policy, isAgentsTree: true });
  }

  confines(purpose: Purpose): boolean {
    return !!this.policy.sandbox?.confines(purpose);
  }

  /** The environment that a command gets when it is started for this purpose. */
  environment(purpose: Purpose): Env {
    return environmentFor(this.policy, purpose);
  }

  /** Runs a command to its end, its timeout, a stall or an abort, and leaves no process of it behind. */
  async run(launch: Launch): Promise<CommandExit> {
    const { sandbox, reach, callersSandbox } = this.policy;
    const command = {
      ...launch,
      ...usersProgram(launch, this.policy),
      env: this.environment(launch),
      secrets: this.secrets,
    };
    if (sandbox?.confines(launch))
      return sandbox.run({ ...command, reach: joinReach(reach, launch.reach) }, this.policy);
    // Most calls of loopx start nothing, and must not wait for this to load.
    const { runCommand } = await import('./process/run.ts');
    const under = ROLES[launch.role].inCallersSandbox ? callersSandbox : undefined;
    return runCommand({ ...command, under });
  }
}
