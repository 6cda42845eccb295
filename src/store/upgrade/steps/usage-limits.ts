import { splitCondition, watchedConditions } from '../../../core/condition/condition.ts';
import type { Step } from '../step.ts';

const PREFIX = 'usage-limit-';

/** A usage limit was a monitor on the clock, named after the agent or its preset. */
export const usageLimits: Step = {
  goal(g) {
    for (const { id, condition, since } of g.monitors.values()) {
      if (!id.startsWith(PREFIX) || !condition.startsWith('at:')) continue;
      const [name, until] = [id.slice(PREFIX.length), Date.parse(splitCondition(condition)[1])];
      // One that a person wrote by hand may name no agent, or no time.
      if (!/^[a-z0-9]/.test(name) || Number.isNaN(until)) continue;
      const others = (g.progress.usage_limits ?? []).filter((limit) => limit.name !== name);
      g.progress.usage_limits = [...others, { name, since, until: new Date(until).toISOString() }];
      if (!watchedConditions(g).includes(`monitor:${id}`)) g.monitors.delete(id);
    }
  },
};
