import type { Session } from '../../app/session/session.ts';
import { LoopxError } from '../../core/errors.ts';
import { BRANCH } from '../../store/authority.ts';
import { stateLocation, stateRepository } from '../connect.ts';
import { changeInWords } from '../sync/proposal-plan.ts';

/** Finds or opens the pull request of a proposal's branch. Nothing, where the state is not on GitHub. */
export async function openProposalPull(
  session: Session,
  { branch, name, changes }: { branch: string; name: string; changes: string[] },
): Promise<{ url: string; number: number } | { warning: string } | undefined> {
  if (!session.store.authority.remote || !stateLocation(session)) return undefined;
  try {
    const github = await stateRepository(session);
    const find = async () => (await github.pulls({ branch, base: BRANCH })).find(({ state }) => state === 'open');
    const create = () =>
      github.createPull({ title: `loopx proposal: ${name}`, body: changeInWords(changes), head: branch, base: BRANCH });
    // A create that failed may have happened.
    const lookAgain = async (error: unknown) => {
      const found = await find();
      if (!found) throw error;
      return found;
    };
    const { url, number } = (await find()) ?? (await create().catch(lookAgain));
    return { url, number };
  } catch (error) {
    if (!(error instanceof LoopxError)) throw error;
    return {
      warning: `The proposal is pushed, but has no pull request. ${error.message} Open one with: gh pr create --base ${BRANCH} --head ${branch}`,
    };
  }
}
