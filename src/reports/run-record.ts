import { dollars } from '../core/limits/usage.ts';
import { type GoalState, type Receipt, type Run, unique } from '../core/model.ts';
import { msBetween } from '../core/time.ts';
import { commandFacts } from './command-facts.ts';
import { measuredCost, usageOf } from './run-usage.ts';
import { startsTurn, type Timeline } from './timeline.ts';

/** The Goal as `compare` reads it. What state cannot know is null: its own checks are no independent verifier. */
export function runOf(g: GoalState, receipts: Receipt[], { from, to }: Timeline): Run {
  const { objective, outcome, quota, budget_usd } = g.goal;
  const began = receipts.findIndex((receipt) => startsTurn(receipt) || receipt.command === 'todo claim');
  const steered = (began < 0 ? [] : receipts.slice(began)).filter(
    (receipt) => receipt.actor.kind === 'person' && commandFacts(receipt).steers,
  );
  const answers = [...g.gates.values()].filter(({ answer }) => answer);
  const hosts = unique([...g.agents.values()].map(({ host_surface }) => host_surface)).sort();
  return {
    approach: 'loopx',
    setup: {
      task: objective,
      runner: hosts.length === 0 || hosts.some((host) => !host || host === 'shell') ? null : hosts.join(', '),
      model: null,
      verifier: null,
      budget: `${quota.slots} turns in ${quota.window}${budget_usd === undefined ? '' : `, and ${dollars(budget_usd)}`}`,
    },
    measures: {
      completed: outcome ? outcome === 'achieved' : null,
      verifier_passed: null,
      erroneous_writes: null,
      human_interventions: answers.length + steered.length + Number(outcome === 'abandoned'),
      stop_policy_correct: null,
      wall_time_s: outcome ? Math.round(msBetween(from, to) / 1000) : null,
      cost_usd: (outcome && measuredCost(usageOf(g, receipts))) ?? null,
    },
  };
}
