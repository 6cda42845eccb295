type OnBranch<Facts = unknown> = { branch: string } & Facts;

export const LANDING_EVENTS = {
  goal_prepared: (e: { goal: string; into: string }) => `Gather the work of ${e.goal} on ${e.into}`,
  config_pinned: (e: { goal: string; commit: string }) => `Pin the config of ${e.goal} at ${e.commit.slice(0, 10)}`,
  todo_landed: (e: OnBranch<{ todo: string }>) => `Land ${e.todo} on ${e.branch}`,
  todo_returned: (e: { todo: string; why: string }) => `Return ${e.todo} to an agent: ${e.why}`,
  todo_queued: (e: { todo: string }) => `Have ${e.todo} wait until an earlier conflict is resolved`,
  tip_recorded: (e: OnBranch<{ commit: string }>) => `See ${e.branch} at ${e.commit.slice(0, 10)}`,
  base_merged: (e: OnBranch<{ base: string }>) => `Merge ${e.base} into ${e.branch}`,
  base_refused: (e: { base: string; commit: string }) =>
    `Leave out ${e.base} at ${e.commit.slice(0, 10)}, which fails the checks`,
  base_mended: (e: { base: string; commit: string }) => `See the work pass with ${e.base} at ${e.commit.slice(0, 10)}`,
  base_tried: (e: { base: string; commit: string }) =>
    `Try the offered work with ${e.base} at ${e.commit.slice(0, 10)}`,
  handed_over: (e: OnBranch) => `End the audit, and ask for the merge of ${e.branch}`,
  handover_pull_opened: (e: OnBranch<{ pr: number }>) => `Open PR #${e.pr} for ${e.branch}`,
  handover_merged: (e: OnBranch) => `See ${e.branch} merged`,
  usage_limit_hit: (e: { name: string; until: string }) => `Wait for the usage limit of ${e.name} until ${e.until}`,
  usage_recorded: (e: { turn: string }) => `Record the usage of turn ${e.turn}`,
  turn_charged: (e: { turn: string; usd: number }) => `Charge $${e.usd} for the lost turn ${e.turn}, as an estimate`,
  turn_abandoned: (e: { turn: string; agent: string }) => `Free ${e.agent} of turn ${e.turn}, whose runner has died`,
};
