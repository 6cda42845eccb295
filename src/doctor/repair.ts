import { revertBadCommits } from '../app/proposal/revert.ts';
import type { Session } from '../app/session/session.ts';
import { invalid } from '../core/errors.ts';
import { requirePerson } from '../core/people.ts';
import { listed, plural } from '../core/text.ts';
import { BRANCH } from '../store/authority.ts';
import { acceptRewrite, findRewrite, requireSameRemote, restore } from './history.ts';
import { refsToLostCommits, repairLostCommits } from './lost-commit.ts';

export interface DoctorInput {
  /** Put this clone's state back on a branch that was force-pushed or deleted. */
  restore?: boolean;
  /** With `restore`: the commit to put back, in place of the last one seen. */
  from?: string;
  /** Follow a rewritten branch as it is now. */
  accept_rewrite?: boolean;
  /** Take back, in a new commit, the commits that break a rule. */
  revert?: boolean;
}

export function asksForRepair(input: DoctorInput): boolean {
  if (input.restore && input.accept_rewrite)
    throw invalid('invalid_input', 'Give --restore or --accept-rewrite, not both.', 'loopx doctor');
  if (input.from !== undefined && !input.restore)
    throw invalid('invalid_input', '--from goes with --restore.', 'loopx doctor --restore --from COMMIT');
  return !!(input.restore || input.accept_rewrite || input.revert);
}

/** Carries out the repairs that were asked for, each a person's act. `repairs` says in words what was done. */
export async function repair(session: Session, input: DoctorInput): Promise<{ changed: boolean; repairs: string[] }> {
  const person = (act: string) => requirePerson({ actor: session.context().actor }, act);
  const done: string[] = [];
  const needless: string[] = [];
  const broken = input.restore ? await refsToLostCommits(session.repo) : [];
  if (broken.length > 0) {
    person(`repair ${listed(broken)}, whose commit is gone`);
    done.push(await repairLostCommits(session.repo, broken, { isLocal: !session.store.authority.remote }));
  }
  if (input.restore || input.accept_rewrite) {
    const rewrite = await findRewrite(session, input.from);
    if (rewrite) {
      if (input.restore) await requireSameRemote(session, rewrite);
      const count = input.restore ? rewrite.added.length : rewrite.lost;
      const cost = count ? `, which sets ${plural(count, 'commit')} aside` : '';
      person(`${input.restore ? 'restore' : 'accept the rewrite of'} ${BRANCH}${cost}`);
      done.push(await (input.restore ? restore : acceptRewrite)(session, rewrite));
    } else if (done.length === 0)
      needless.push(`This clone holds no state that ${BRANCH} lacks, so nothing was changed.`);
  }
  if (input.revert) {
    person('revert commits of the state');
    const { revert, reverted } = await revertBadCommits(session);
    const which = listed(reverted.map((oid) => oid.slice(0, 10)));
    if (revert) done.push(`Reverted ${which} in the new commit ${revert.slice(0, 10)}.`);
    else needless.push('There is no commit to revert.');
  }
  return { changed: done.length > 0, repairs: [...done, ...needless] };
}
