import { invalid } from '../../core/errors.ts';
import { shellWord } from '../../core/text.ts';
import { type InitInput, init } from '../init.ts';
import type { Session } from '../session.ts';

export interface SetUpInput extends InitInput {
  hosts?: string[];
  loop?: boolean;
  hooks?: boolean;
}

/** The whole set-up: the state branch and the hosts' files. The hosts are checked before anything is made. */
export async function setUp(session: Session, { hosts, loop, hooks, ...where }: SetUpInput = {}) {
  if (!hosts && (loop || hooks)) throw invalid('invalid_input', '--loop and --hooks need --host.', 'loopx host list');
  const install = hosts && (await (await import('./install.ts')).planInstall(session, { hosts, loop, hooks }));
  const state = await init(session, where);
  install?.apply();
  const { files = [], steps = [], warnings } = install?.result ?? {};
  const written = files.flatMap(({ action, path }) => (action === 'unchanged' ? [] : shellWord(path)));
  const commit = written.length
    ? [`Commit and push these, so that every clone has them: git add ${written.join(' ')}`]
    : [];
  return { ...state, root: session.repo.top ?? '', dry_run: false, files, steps: [...commit, ...steps], warnings };
}
