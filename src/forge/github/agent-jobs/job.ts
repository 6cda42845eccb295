/** How an agent job on Actions is named: in its workflow, in its environment and in the state. */

import type { Session } from '../../../app/session/session.ts';
import type { Capacity } from '../../../core/agent-jobs/capacity.ts';
import { presetLimitName } from '../../../core/limits/usage-limit.ts';
import { unique } from '../../../core/model.ts';

const AGENT_JOB = 'loopx-agent';

/** Jobs are numbered from 1, and the workflow lets one job of each number run at a time. */
export const jobName = (job: number | string) => `${AGENT_JOB} (${job})`;

export const runTitle = (dispatch: string) => `loopx agents ${dispatch}`;

/**
 * A `loopx run` sees the config that its Goal has pinned, which may be out of date. Inside an agent job it is told the
 * present number of jobs. Elsewhere it does the work itself, and starts none.
 */
export function capacityOf({ config, hasPinnedConfig, options: { env } }: Session): Capacity {
  const configured = hasPinnedConfig ? undefined : config.github?.jobs;
  const { with: presets = [], work, acp, run, ...others } = config.agent ?? {};
  const usual = unique([...presets, ...(acp || run ? ['agent'] : []), ...(work ? [work] : [])]);
  const ofRoles = [others.plan, others.escalate, others.review, others.audit].flatMap((name) =>
    name && !usual.includes(name) ? presetLimitName(name) : [],
  );
  return { jobs: configured ?? (Number(env.LOOPX_JOBS) || 0), agents: usual.length || 1, ofRoles };
}
