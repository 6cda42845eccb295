import { given } from '../../core/model.ts';
import { areApproved, askAboutCheckChanges, recordCheckChanges } from '../../core/proof/check-change.ts';
import { type Proof, reasonsIn } from '../../core/proof/proof.ts';
import { finishTurn } from '../../core/turn/finish.ts';
import { delivererOf } from '../delivery/deliverers.ts';
import { holdWork } from './held-work.ts';
import type { Conclusion } from './job-turn.ts';
import type { Offered } from './stages.ts';

/** Where a delivery cannot be taken back, work that changes a check stays here until a person has approved that. */
export async function awaitApproval(offered: Offered, proof: Proof): Promise<Conclusion | undefined> {
  const { job, todo, captured, summary, result, outcome } = offered;
  const { served, session } = job;
  if (proof.weakened.length === 0 || !delivererOf(job).isFinal?.(todo)) return undefined;
  if (await session.peek((tx) => areApproved(session.goal(tx), todo.id, proof.weakened))) return undefined;
  const offer = { summary, result: given({ done: true, ...reasonsIn(result) }) };
  holdWork(served, todo, captured, { ...offer, waitsFor: 'check_approval' });
  return {
    outcome,
    end(tx, g, own) {
      if (own.todo) {
        recordCheckChanges(tx, g, own.todo, proof);
        askAboutCheckChanges(tx, g, own.todo);
      }
      return finishTurn(tx, g, own, { summary, usage: outcome?.usage }, undefined, []);
    },
  };
}
