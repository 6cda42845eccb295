import type { Reply } from '../../app/session/session.ts';
import { EXIT, LoopxError } from '../../core/errors.ts';
import { describeProblem } from '../../core/model.ts';
import { plural } from '../../core/text.ts';
import { noticesOf } from '../../core/wait/notices.ts';
import type { ForgeWrite } from './plan.ts';
import type { Publisher } from './publisher.ts';
import type { SyncState } from './state.ts';

export interface Synced extends Reply {
  repository: string;
  dry_run?: boolean;
  /** What changed in the state, in words. */
  recorded: string[];
  /** What was written to the forge. */
  actions: { action: ForgeWrite['action'] | 'dispatch'; thread?: number; what: string; body?: string }[];
}

/** What a sync did. If anything failed, this throws, with the rest among the error's facts. */
export function report(run: SyncState, publishers: Publisher[], started: string[]): Synced {
  const { tx, problems } = run;
  const undelivered = run.dry
    ? []
    : run.openGoals.flatMap((g) => noticesOf(g, tx.now)).filter(({ delivery }) => delivery.error);
  const warnings = [
    ...run.warnings,
    ...tx.state.problems
      .slice(0, 5)
      .map((problem) => `Goal "${problem.goal}" is left out, and its commands wait: ${describeProblem(problem)}`),
    ...undelivered.map(({ kind, id, delivery }) => `The ${kind} "${id}" has reached nobody. ${delivery.error}.`),
  ];
  const synced: Synced = {
    ok: true,
    revision: tx.revision ?? '',
    repository: publishers[0]?.repository.name ?? '',
    dry_run: run.dry || undefined,
    recorded: run.recorded,
    actions: [
      ...publishers
        .flatMap(({ done }) => done)
        .map((step) => ({
          action: step.action,
          thread: step.thread,
          what: step.what,
          body: 'body' in step ? step.body : undefined,
        })),
      ...started.map((what) => ({ action: 'dispatch' as const, what })),
    ],
    warnings: warnings.length ? warnings : undefined,
  };
  const [first] = problems;
  if (!first) return synced;
  const lines = problems.slice(0, 10).map(({ thread, message }) => `\n  ${thread ? `#${thread}: ` : ''}${message}`);
  throw new LoopxError(
    first.code,
    `The sync did all it could, except for ${plural(problems.length, 'failure')}:${lines.join('')}`,
    {
      exit: EXIT.unreachable,
      next: [`loopx ${run.forge} sync`, 'loopx doctor'],
      facts: { problems, recorded: synced },
    },
  );
}
