import type { PullRequest } from '../../app/session/forge.ts';
import type { Session } from '../../app/session/session.ts';
import { LoopxError } from '../../core/errors.ts';
import { inert } from '../../core/landing/messages.ts';
import { BRANCH } from '../../store/authority.ts';
import { differs } from '../comments/markers.ts';
import type { Adapter } from '../port/adapter.ts';
import type { Repository } from '../port/repository.ts';

export async function findOrOpenPull(
  repository: Repository,
  { branch, base, title, body, update, onlyIfOpen }: PullRequest,
) {
  const find = async () => (await repository.pullsFrom([branch], base)).find(({ state }) => state === 'open');
  // A request that failed may have opened it all the same.
  const create = () =>
    repository
      // A merge puts the title into a commit message.
      .createPull({ title: inert(title), body, head: branch, base })
      .catch(async (error) => (await find()) ?? Promise.reject(error));
  const found = await find();
  if (!found && onlyIfOpen) return {};
  const { number, url, body: shown } = found ?? (await create());
  if (update && differs(shown, body)) await repository.editPull(number, { body });
  return { number, url, isNew: !found };
}

/** Finds or opens the pull request of a proposal's branch, where the state is on a forge. */
export async function openProposalPull(
  session: Session,
  adapter: Adapter,
  { branch, name, changes }: { branch: string; name: string; changes: string[] },
): Promise<{ number?: number; url?: string; warning?: string }> {
  if (!session.store.authority.remote || !adapter.hostsState) return {};
  try {
    const { changeInWords } = await import('../sync/proposal-plan.ts');
    const pull = { branch, base: BRANCH, title: `loopx proposal: ${name}`, body: changeInWords(changes) };
    const { number, url } = await findOrOpenPull(await adapter.state(), pull);
    return { number, url };
  } catch (error) {
    if (!(error instanceof LoopxError)) throw error;
    return {
      warning: `The proposal is pushed, but has no pull request. ${error.message} ${adapter.howToOpenPull(branch, BRANCH)}`,
    };
  }
}
