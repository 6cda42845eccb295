import { invalid } from '../../core/errors.ts';
import { shellWord } from '../../core/text.ts';
import type { Session } from '../session/session.ts';
import { type InitInput, init } from './init.ts';

export interface SetUpInput extends InitInput {
  hosts?: string[];
  loop?: boolean;
  hooks?: boolean;
  github?: boolean;
  /** The GitHub logins that questions mention. */
  notify?: string[];
}

function requireCoherent({ repo, config }: Session, { hosts, loop, hooks, github, notify, local }: SetUpInput) {
  if (!hosts && (loop || hooks)) throw invalid('invalid_input', '--loop and --hooks need --host.', 'loopx host list');
  if (!github && notify) throw invalid('invalid_input', '--notify needs --github.', 'loopx init --help');
  if (github && (local || !(repo.remotes.length || config.state))) {
    throw invalid(
      'state_is_local',
      '--github needs the state on a remote. Nothing was changed.',
      'git remote add origin URL',
    );
  }
}

/** The whole set-up: the state branch, the hosts' files and GitHub's. Each part can be repeated. */
export async function setUp(session: Session, input: SetUpInput = {}) {
  requireCoherent(session, input);
  const { hosts, loop, hooks, github, notify, ...where } = input;
  const install = hosts && (await (await import('../host/install.ts')).planInstall(session, { hosts, loop, hooks }));
  const state = await init(session, where);
  const connected = github ? await (await (await session.reopen()).forge()).setUp({ notify }) : undefined;
  install?.apply();
  const files = [
    ...(install?.result.files ?? []),
    ...(connected?.files ?? []).map((path) => ({ path, action: 'write' })),
  ];
  const written = files.flatMap(({ action, path }) => (action === 'unchanged' ? [] : shellWord(path)));
  const steps = [
    ...(written.length ? [`Commit and push these, so that every clone has them: git add ${written.join(' ')}`] : []),
    ...(connected ? ['The workflow runs once it is on the default branch. Then check it with: loopx doctor'] : []),
    ...(install?.result.steps ?? []),
  ];
  const warnings = [...(state.warnings ?? []), ...(install?.result.warnings ?? []), ...(connected?.warnings ?? [])];
  const revision = connected?.revision ?? state.revision;
  return { ...state, revision, root: session.repo.top, files, steps, warnings: warnings.length ? warnings : undefined };
}
