/** Where a Goal's work starts, and the branch on which it gathers. */

import type { Session } from '../../app/session/session.ts';
import { invalid, refused } from '../../core/errors.ts';
import { goalBranchName } from '../../core/landing/standing.ts';
import { type Goal, unique } from '../../core/model.ts';
import { redacted } from '../../core/secrets.ts';
import { clip, listed, shellWord } from '../../core/text.ts';
import { uncommittedFiles } from '../../git/checkout-status.ts';
import { QUIET_FETCH } from '../../git/fetch.ts';
import { branchRef } from '../../workspace/clone/branches.ts';
import type { RunContext } from '../supervisor/context.ts';

export interface StartingPoint {
  into: string;
  base: string;
  /** The commit that work starts from. It is the tip of `into`, if that exists. */
  commit: string;
  exists: boolean;
  /** The newest commit of `base` that it holds. */
  onBase?: string;
}

const USUAL_NAMES = ['main', 'master'];

const noCommits = (where: string, ...next: string[]) =>
  invalid('no_commits', `${where} has no commit to start from.`, ...next);

/** The remote's default branch. With no remote, that is main or master, or else the branch that is checked out. */
function defaultBranch({ branches, clone }: RunContext): string | undefined {
  const usual = USUAL_NAMES.find((name) => branches.tip(name));
  return clone.codeRemote ? (branches.defaultBranch ?? usual) : (usual ?? branches.defaultBranch);
}

/** `--from` names a branch of the remote, or any commit of the user's clone. */
async function resolveFrom(
  run: RunContext,
  { repo }: Session,
  typed: string,
): Promise<{ commit: string; branch?: string }> {
  const { branches, clone } = run;
  const name =
    clone.codeRemote && typed.startsWith(`${clone.codeRemote}/`) ? typed.slice(clone.codeRemote.length + 1) : typed;
  const tip = name === 'HEAD' ? undefined : await branches.freshTip(name);
  if (tip) return { commit: tip, branch: name };
  const commit = await repo.git.maybe(['rev-parse', '-q', '--verify', '--end-of-options', `${typed}^{commit}`]);
  if (!commit)
    throw invalid(
      'unknown_revision',
      `--from names "${clip(typed, 80)}", which is no branch or commit.`,
      'git branch --all',
    );
  await clone.session.repo.git.text([...QUIET_FETCH, '--', repo.commonDir, commit]);
  return { commit };
}

async function requireUsableBranch({ clone }: RunContext, { repo }: Session, into: string) {
  const isValid =
    !into.startsWith('-') && into !== 'HEAD' && (await repo.git.run(['check-ref-format', branchRef(into)])).ok;
  if (!isValid || /^loopx(\/(state|work|proposal)(\/.*)?|\/goal)?$/.test(into))
    throw invalid(
      'invalid_input',
      `Work cannot land on "${clip(into, 80)}": it is no branch name, or one that loopx uses itself.`,
      'loopx run --help',
    );
  const folder =
    !clone.codeRemote && (await repo.git.text(['for-each-ref', '--format=%(worktreepath)', branchRef(into)]));
  if (folder)
    throw refused(
      'branch_in_use',
      `${into} is checked out in ${folder}, and loopx never moves a branch that is. Leave --into out, or switch away from it.`,
      'git switch --detach',
    );
}

/** Says so when the user's HEAD or work tree holds something that the Goal starts without. */
async function reportLeftOut(run: RunContext, { repo, options }: Session, { commit, base }: StartingPoint) {
  const head = await repo.git.maybe(['rev-parse', '-q', '--verify', 'HEAD']);
  if (head && !(await run.clone.session.repo.git.contains(commit, head)))
    run.notice(
      `Your HEAD has commits that ${run.input.from ?? base} lacks, and the work starts without them. To build on them, add: --from HEAD`,
    );
  const changed = repo.top ? await uncommittedFiles(repo.top, options.env) : [];
  if (changed.length)
    run.notice(`Your uncommitted changes to ${listed(changed)} stay where they are, and the work starts without them.`);
}

export async function startingPoint(
  run: RunContext,
  user: Session,
  goal: Pick<Goal, 'id' | 'into'>,
): Promise<StartingPoint> {
  const { input, branches, clone } = run;
  const into = input.into?.replace(/^refs\/heads\//, '') ?? goal.into ?? goalBranchName(goal.id);
  await requireUsableBranch(run, user, into);
  const lookedAt = unique([...USUAL_NAMES, into]);
  await branches.look(lookedAt);
  const tipOf = (name: string) => (lookedAt.includes(name) ? branches.fetchedTip(name) : branches.freshTip(name));
  const usual = defaultBranch(run);
  const from = input.from ? await resolveFrom(run, user, input.from) : undefined;
  const base = into === usual ? into : (from?.branch ?? usual);
  const tip = await tipOf(into);
  const commit = tip ?? from?.commit ?? (base && (await tipOf(base)));
  if (!base || !commit) {
    if (clone.codeRemote)
      throw noCommits(`The remote ${redacted(clone.codeRemote)}`, `git push -u ${shellWord(clone.codeRemote)} HEAD`);
    throw noCommits('This repository', 'git add -A && git commit -m "Start"');
  }
  if (tip && from && !(await clone.session.repo.git.contains(tip, from.commit)))
    throw invalid(
      'invalid_input',
      `${into} exists already, and does not contain ${clip(input.from ?? '', 80)}. Leave --from out, or choose another --into.`,
      'loopx run --help',
    );
  const baseTip = tip || from ? await tipOf(base) : commit;
  const onBase = baseTip && (await clone.session.repo.git.maybe(['merge-base', baseTip, commit]));
  const point = { into, base, commit, exists: !!tip, onBase };
  if (!input.all) await reportLeftOut(run, user, point);
  return point;
}
