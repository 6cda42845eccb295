import { plural } from '../text.ts';

/** Events of the state branch as a whole. */
export const BRANCH_EVENTS = {
  branch_created: (_: object) => 'Create the state branch',
  format_upgraded: (e: { old: number; to: number }) => `Upgrade the state from format ${e.old} to format ${e.to}`,
  proposal_accepted: (e: { name: string; summary: string }) => `Accept proposal ${e.name}: ${e.summary}`,
  proposed_change_applied: (e: { change: string }) => e.change,
  state_restored: (e: { commit: string }) => `Restore the state as it was at ${e.commit.slice(0, 10)}`,
  commits_set_aside: (e: { count: number }) => `Set aside ${plural(e.count, 'commit')}`,
  commits_reverted: ({ commits }: { commits: string[] }) =>
    `Revert ${commits.length === 1 ? commits[0]?.slice(0, 10) : plural(commits.length, 'commit')}, which broke the rules of the state`,
  problem_reverted: (e: { problem: string }) => e.problem,
};
