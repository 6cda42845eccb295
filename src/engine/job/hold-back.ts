import { askAboutProtected, protectedChanges, protectedOrigin, protectedVerdict } from '../../core/landing/guards.ts';
import { given } from '../../core/model.ts';
import { reasonsIn } from '../../core/proof/proof.ts';
import { listed } from '../../core/text.ts';
import { finishTurn } from '../../core/turn/finish.ts';
import { diffText } from '../../git/diff.ts';
import { digest } from '../../system/digest.ts';
import type { HeldWork } from './held-work.ts';
import { holdWork } from './held-work.ts';
import { staysInUserTree } from './in-chat.ts';
import type { Conclusion } from './job-turn.ts';
import { sentBack } from './offered.ts';
import type { Offered } from './stages.ts';

/** Keeps work on this machine that may not be delivered, or not yet. Gives nothing for work that may. */
export async function holdBack(offered: Offered, cut: Conclusion | undefined): Promise<Conclusion | undefined> {
  const { job, todo, placed, captured, summary, result, outcome } = offered;
  const { served, session } = job;
  const hold = (conclusion: Conclusion, offer?: HeldWork['offer']) => {
    holdWork(served, todo, captured, offer);
    return conclusion;
  };
  if (staysInUserTree(job)) return undefined;
  if (captured.unpushable) return hold(cut ?? sentBack(offered, captured.unpushable));
  const guarded = protectedChanges(captured.changes);
  if (guarded.length === 0) return undefined;
  const paths = guarded.map(({ path }) => path);
  const origin = protectedOrigin(todo.id, digest(JSON.stringify(guarded.map(({ path, oid }) => [path, oid]))));
  const verdict = await session.peek((tx) => protectedVerdict(session.goal(tx), origin));
  if (verdict === 'approved') return undefined;
  if (cut) return hold(cut);
  if (verdict === 'undo')
    return hold(
      sentBack(offered, {
        code: 'change_refused',
        message: `A person has refused the change to ${listed(paths)}. Undo it.`,
      }),
    );
  const diff = await diffText(served.session.repo.git, placed.base, captured.tree, paths);
  const end: Conclusion['end'] = (tx, g, own) => {
    if (own.todo) askAboutProtected(tx, g, own.todo, origin, { paths, diff });
    return finishTurn(tx, g, own, { summary, usage: outcome?.usage }, undefined, []);
  };
  return hold(
    { outcome, end },
    {
      summary,
      result: given({ done: offered.done, wip: result.wip, ...reasonsIn(result) }),
      waitsFor: 'person',
      origin,
    },
  );
}
