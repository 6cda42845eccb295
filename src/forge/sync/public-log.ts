/** What a sync may print in the CI of a public repository whose state is private: ids, counts and fixed words. */

import { LoopxError } from '../../core/errors.ts';
import type { ForgeName } from '../../core/forge.ts';
import { publicReason } from '../../core/public-reason.ts';
import { plural } from '../../core/text.ts';
import type { Synced } from './report.ts';
import type { SyncFailure } from './state.ts';

const howToRead = (forge: ForgeName) => `To read the rest, run "loopx ${forge} sync" in your own clone.`;

export function publicReport({ recorded, actions, warnings, ...rest }: Synced, forge: ForgeName): Synced {
  return {
    ...rest,
    recorded: recorded.map(() => 'A private change'),
    actions: actions.map(({ action, thread, what }) => ({ action, thread, what })),
    warnings: warnings && [
      `This log leaves out ${plural(warnings.length, 'warning')}, since the state is private. ${howToRead(forge)}`,
    ],
  };
}

export function publicError(error: unknown, forge: ForgeName): Error {
  if (!(error instanceof LoopxError))
    return new Error(`loopx failed, with a message that could quote the private state. ${howToRead(forge)}`);
  const failures = (error.facts.problems as SyncFailure[] | undefined)?.filter(({ code }) => code) ?? [];
  const { code, message, exit } = error;
  const lines = (failures.length ? failures : [{ code, message }]).map(
    (failure: SyncFailure) => `  ${failure.thread ? `#${failure.thread}: ` : ''}${publicReason(failure)}\n`,
  );
  return new LoopxError(code, `loopx failed:\n${lines.slice(0, 10).join('')}${howToRead(forge)}`, {
    exit,
    next: ['loopx doctor'],
  });
}
