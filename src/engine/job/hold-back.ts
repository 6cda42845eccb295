import { askAboutProtected, protectedChanges, protectedOrigin, protectedVerdict } from '../../core/landing/guards.ts';
import { given } from '../../core/model.ts';
import { reasonsIn } from '../../core/proof/proof.ts';
import { listed } from '../../core/text.ts';
import { finishTurn } from '../../core/turn/finish.ts';
import { applyRequests } from '../../core/turn/result.ts';
import { diffText } from '../../git/diff.ts';
import { digest } from '../../system/digest.ts';
import type { HeldWork } from './held-work.ts';
import { holdWork } from './held-work.ts';
import { staysInUserTree } from './in-chat.ts';
import type { Conclusion } from './job-turn.ts';
import { sentBack } from './offered.ts';
import { withRemarks } from './own-work.ts';
import type { Offered } from './stages.ts';

/** An agent that stops half way to ask may leave work that a hook refuses. Its question is put all the same. */
const withQuestion = ({ result: { question, options } }: Offered, conclusion: Conclusion): Conclusion => ({
  ...conclusion,
  end(tx, g, own) {
    applyRequests(tx, g, own, { question, options });
    return conclusion.end(tx, g, own);
  },
});

/** Such a change could get work past a hook, and runs as the user once it is merged. */
function changesToHooks({ job, captured }: Offered) {
  const folder = job.served.run.clone.userGit.hooks.inProject?.folder;
  return folder ? captured.changes.filter(({ path }) => `${path}/`.startsWith(`${folder}/`)) : [];
}

/** Keeps work on this machine that may not be delivered, or not yet. Gives nothing for work that may. */
export async function holdBack(offered: Offered, cut: Conclusion | undefined): Promise<Conclusion | undefined> {
  const { job, todo, placed, captured, summary, result, outcome } = offered;
  const { served, session } = job;
  const hold = (conclusion: Conclusion, offer?: HeldWork['offer']) => {
    holdWork(served, todo, captured, offer);
    return conclusion;
  };
  if (staysInUserTree(job)) return undefined;
  if (captured.unpushable && cut) {
    // The turn's failure names another cause, so this one needs words of its own.
    served.run.notice(`${todo.id}: ${captured.unpushable.message}`);
    return hold(withRemarks([captured.unpushable.message], cut));
  }
  if (captured.unpushable) return hold(withQuestion(offered, sentBack(offered, captured.unpushable)));
  const guarded = [...protectedChanges(captured.changes), ...changesToHooks(offered)];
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
