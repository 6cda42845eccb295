import { acceptanceChecks } from '../checks.ts';
import type { Draft } from '../draft.ts';
import { refused } from '../errors.ts';
import type { Goal, GoalState } from '../model.ts';
import { listed, shellWord } from '../text.ts';
import type { Work } from '../todo/work.ts';
import { prerequisitesIn, requirePrerequisites } from '../todo/work.ts';

/** What git says about the work tree in which the audit is about to run its checks. */
export interface AuditedCode extends Pick<Work, 'remote' | 'uncommitted' | 'missing'> {
  /** The remote's default branch, and whether the work tree holds exactly its files. */
  defaultBranch?: { name?: string; tip: string; isCheckedOut: boolean };
}

/** The finished work that the audited code must contain. None, where the audit tries nothing or code is not shared. */
export const auditPrerequisites = (tx: Draft, g: GoalState, triesCode = acceptanceChecks(g).length > 0) =>
  triesCode && g.goal.done_when !== 'validated' ? prerequisitesIn(g, tx.allFinished(g)) : [];

/** The audit's checks count only on committed code that holds all finished work: under `merged`, the default branch. */
export function requireAuditedCode(goal: Goal, code: AuditedCode) {
  const { remote, uncommitted, defaultBranch } = code;
  if (goal.done_when === 'pushed') requirePrerequisites(code);
  if (uncommitted.length) {
    const message = `The audit judges committed code, and a change to ${listed(uncommitted)} is not committed.`;
    throw refused('code_missing', message, 'git status');
  }
  if (defaultBranch && !defaultBranch.isCheckedOut) {
    const message = `The audit runs on the default branch, and this work tree is not at ${remote}/${defaultBranch.name}.`;
    throw refused(
      'code_missing',
      message,
      `git fetch ${shellWord(remote)}`,
      `git switch --detach ${defaultBranch.tip}`,
    );
  }
}
