import { checkFileWarnings } from '../../proof/check-files.ts';
import type { Reply, Session } from '../session/session.ts';

/** Adds to the answer of a command that has named checks a warning for each whose `files` guard nothing. */
export async function withCheckFileWarnings<Answer extends Reply>(session: Session, answer: Answer, names?: string[]) {
  const more = await checkFileWarnings(session.checkout, names);
  return more.length ? { ...answer, warnings: [...(answer.warnings ?? []), ...more] } : answer;
}
