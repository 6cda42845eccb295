import { matcherOf } from '../../core/scope.ts';
import { listed } from '../../core/text.ts';
import { pathsIn } from '../../git/changes.ts';
import type { Reply, Session } from '../session/session.ts';

/** A warning for each of these checks whose `files` match nothing in the work tree, and so guard nothing. */
export async function checkFileWarnings({ config, repo }: Session, names = Object.keys(config.checks ?? {})) {
  const lists = Object.entries(config.checks ?? {}).flatMap(([name, { files }]) =>
    files?.length && names.includes(name) ? { name, files } : [],
  );
  if (lists.length === 0 || !repo.top) return [];
  const paths = pathsIn(await repo.git.text(['ls-files', '-z', '--cached', '--others', '--exclude-standard']));
  return lists
    .filter(({ files }) => !paths.some(matcherOf(files)))
    .map(({ name, files }) => `The files of check "${name}" (${listed(files)}) match no file in this work tree.`);
}

/** Adds those warnings to the answer of a command that has named checks. */
export async function withCheckFileWarnings<Answer extends Reply>(session: Session, answer: Answer, names?: string[]) {
  const more = await checkFileWarnings(session, names);
  return more.length ? { ...answer, warnings: [...(answer.warnings ?? []), ...more] } : answer;
}
