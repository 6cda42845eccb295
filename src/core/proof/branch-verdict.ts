import type { BrokenLines, UnnoticedLine } from '../model.ts';

/** What `loopx prove` says about a branch. */
export interface BranchVerdict {
  /** Every check passes, and no test is lost without a reason. */
  ok: boolean;
  /** It is null if a check fails. */
  proof: 'proved' | 'checks_pass' | 'no_change' | null;
  proving_tests: string[];
  lost_tests: string[];
  unnoticed: UnnoticedLine[];
  flaky_tests: string[];
  /** Why no test proves the change to the code. */
  why?: string;
  /** The reason that the branch gives for its lost tests. */
  check_change?: string;
  broken_lines?: Omit<BrokenLines, 'unnoticed'>;
  base: string;
  commit: string;
  checks: { check: string; run: string; result: 'passed' | 'failed'; summary: string; output?: string; log?: string }[];
}
