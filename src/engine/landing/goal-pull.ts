import { isForgeOutage, LoopxError } from '../../core/errors.ts';
import { linkHandoverPull } from '../../core/landing/handover.ts';
import { awaitedHandover } from '../../core/landing/standing.ts';
import type { LandingGoal } from './landing-goal.ts';
import { goalPullText } from './pull-text.ts';

/** Opens the one pull request of a Goal that has been audited, or brings its text up to date. */
export async function publishHandover({ run, session, branches }: LandingGoal) {
  const forge = await session.forge();
  if (!forge.opensPulls) return;
  const words = await session.peek((tx) => {
    const g = session.goal(tx);
    const { commit, withdrawn } = awaitedHandover(g) ?? {};
    return { ...goalPullText(tx, g), commit, onlyIfOpen: !commit, isWithdrawn: !commit || withdrawn };
  });
  try {
    const { number, url } = await forge.openPull({
      branch: branches.into,
      base: branches.base,
      ...words,
      update: true,
    });
    if (!number || !url) return run.notice(...(url ? [`The merge request is ${url}`] : []));
    const pull = { number, url };
    const { changed, warnings = [] } = await session.change(
      'run pull',
      pull,
      (tx, g) => linkHandoverPull(tx, g, pull) ?? {},
    );
    run.notice(...(changed ? [`Opened ${pull.url}`] : []), ...warnings);
  } catch (error) {
    if (!(error instanceof LoopxError) || isForgeOutage(error)) throw error;
    run.notice(
      `${branches.into} is pushed, but has no pull request. ${error.message} ${forge.howToOpenPull(branches.into)}`,
    );
  }
}
