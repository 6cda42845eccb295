/** An audit changes no code. The work tree remembers how it was when the auditor's turn began. */

import { refused } from '../../core/errors.ts';
import { listed } from '../../core/text.ts';
import type { WorkTreeState } from '../../git/worktree.ts';
import { pathsBetween } from '../../git/worktree.ts';
import type { Session } from '../session/session.ts';

const FILE = 'audit.json';

interface AuditBase {
  turn: string;
  tree: string;
  /** The auditor was told to fetch the finished work first, so new commits are expected. */
  mustFetch: boolean;
}

export function noteAuditBase({ local }: Session, base: AuditBase) {
  if (local.read<AuditBase>(FILE)?.turn !== base.turn) local.write(FILE, base);
}

export async function requireUnchangedByAudit({ local, repo }: Session, turn: string, seen: WorkTreeState) {
  const base = local.read<AuditBase>(FILE);
  if (base?.turn !== turn) return;
  const differing = await pathsBetween(repo, base.tree, seen.tree);
  const uncommitted = new Set(await pathsBetween(repo, seen.committed, seen.tree));
  const changed = differing.filter((path) => !base.mustFetch || uncommitted.has(path));
  if (changed.length === 0) return;
  throw refused(
    'audit_changed_code',
    `An audit changes no code, and ${listed(changed)} changed since it began. Undo that, and report what needs mending as unmet.`,
    'git status',
  );
}
