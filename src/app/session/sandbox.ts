/** Opens the sandbox for a user's clone, as their flag, their environment and the clone's own settings ask. */

import { existsSync, mkdirSync, realpathSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { invalid, messageOf } from '../../core/errors.ts';
import {
  ALLOW_SETTING,
  allowancesNamed,
  hostProblem,
  MODE_SETTING,
  portProblem,
  SANDBOX_MODES,
  type SandboxMode,
} from '../../core/sandbox.ts';
import { clip } from '../../core/text.ts';
import type { Problem } from '../../exec/sandbox/platform.ts';
import type { Sandbox } from '../../exec/sandbox/sandbox.ts';
import type { Git } from '../../git/git.ts';
import { parseSettings, type Repo } from '../../git/repo.ts';
import { settingsFolder } from '../../system/paths.ts';
import { storageError } from '../../system/storage-error.ts';
import { privateFolder } from '../../workspace/clone/folders.ts';
import { makeTemporaryFolder, removeFolder } from '../../workspace/temporary-folders.ts';
import { stampOf } from '../../workspace/walk.ts';
import { CONFIG_PATH } from '../config/loaded.ts';
import type { Caller } from './caller.ts';

/** @internal The mode, and what has chosen it. The repository's config has no say. */
export function sandboxChoice({ repo, options }: Caller, flag?: string): { mode: SandboxMode; by?: string } {
  const choices = [
    [flag, '--sandbox'],
    [options.env.LOOPX_SANDBOX, 'LOOPX_SANDBOX'],
    [repo.config.get(MODE_SETTING), `git config ${MODE_SETTING}`],
  ];
  const [typed = 'on', by] = choices.find(([value]) => value) ?? [];
  const mode = SANDBOX_MODES.find((each) => each === typed.trim().toLowerCase());
  if (mode) return { mode, by };
  throw invalid('invalid_input', `${by} is "${clip(typed, 40)}", and must be on, agent or off.`, 'loopx run --help');
}

const entriesOf = async (git: Git, ...args: string[]) =>
  ((await git.maybe(['config', '-z', ...args])) ?? '').split('\0').filter(Boolean);

/** A person may allow more during a run. Git is asked again only when the clone's settings have been written. */
function allowancesReader({ git, commonDir }: Repo) {
  let last: { stamp?: string; entries: string[] } | undefined;
  return async () => {
    const stamp = stampOf(join(commonDir, 'config'));
    if (!last || last.stamp !== stamp) last = { stamp, entries: await entriesOf(git, '--get-all', ALLOW_SETTING) };
    return allowancesNamed(last.entries);
  };
}

const globalSettings = async (git: Git) =>
  parseSettings(await git.maybe(['config', '-z', '--global', '--includes', '--list']));

/** @internal */
export interface OpenSandbox {
  sandbox: Sandbox;
  close(): Promise<void>;
}

/** @internal It has not been tried yet; see `Sandbox.problem`. */
export async function openSandbox(
  { repo, options: { env } }: Caller,
  mode: SandboxMode,
  distrustsCheckout = false,
): Promise<OpenSandbox> {
  try {
    mkdirSync(privateFolder(repo, env), { recursive: true, mode: 0o700 });
  } catch (error) {
    throw storageError(messageOf(error));
  }
  // Its library is slow to load, and most calls of loopx confine nothing.
  const [{ Sandbox }, gitSettings, scratch] = await Promise.all([
    import('../../exec/sandbox/sandbox.ts'),
    globalSettings(repo.git),
    makeTemporaryFolder(tmpdir()),
  ]);
  const folder = realpathSync.native(privateFolder(repo, env));
  const project = realpathSync.native(repo.top ?? repo.commonDir);
  const jobs = dirname(dirname(folder));
  const own = [repo.commonDir, join(project, '.loopx/local'), jobs, settingsFolder(env)];
  const guarded = own.map((path) => (existsSync(path) ? realpathSync.native(path) : path));
  const readAllowed = allowancesReader(repo);
  const options = { mode, env, gitSettings, project, guarded, jobs, scratch, readAllowed, distrustsCheckout };
  const sandbox = new Sandbox({ ...options, folder: join(folder, 'sandbox') });
  await sandbox.reloadAllowed();
  return { sandbox, close: () => removeFolder(scratch).catch(() => undefined) };
}

/** @internal */
export const cannotStart = ({ cause, cure }: Problem) =>
  invalid(
    'sandbox_unavailable',
    `The sandbox cannot start: ${cause.replace(/\.$/, '')}. Without it, agents and checks can read and change all that you can.`,
    ...cure,
    `git config ${MODE_SETTING} off`,
  );

/** @internal Refuses a path that the config allows, or anything that this clone allows, if it makes no sense here. */
export function requireSensibleAllowances(sandbox: Sandbox, { config }: Pick<Caller, 'config'>) {
  const { hosts = [], ports = [], sockets } = sandbox.allowed;
  const ofClone = [...hosts.map(hostProblem), ...ports.map(portProblem), sandbox.pathProblem({ sockets })].find(
    Boolean,
  );
  if (ofClone)
    throw invalid(
      'invalid_config',
      `In this clone's ${ALLOW_SETTING}, ${ofClone}`,
      `git config --unset-all ${ALLOW_SETTING}`,
    );
  const problem = sandbox.pathProblem(config.sandbox);
  if (problem) throw invalid('invalid_config', `In the sandbox of ${CONFIG_PATH}, ${problem}`, 'loopx doctor');
}

/**
 * @internal Opens the sandbox and tries it. Gives nothing if it is off. Where it cannot start, this asks whether to go
 * on without it, and remembers a yes.
 */
export async function startSandbox(
  user: Caller,
  flag: string | undefined,
  ask?: (question: string, choices: string[]) => Promise<string | undefined>,
  { distrustsCheckout = false } = {},
): Promise<OpenSandbox | undefined> {
  const { mode } = sandboxChoice(user, flag);
  if (mode === 'off') return undefined;
  const opened = await openSandbox(user, mode, distrustsCheckout);
  const problem = await opened.sandbox.problem();
  if (!problem) return opened;
  await opened.close();
  const error = cannotStart(problem);
  const cure = problem.cure.length ? `\nTo mend it, run: ${problem.cure.join(' && ')}` : '';
  if ((await ask?.(`${error.message}${cure}\nGo on without it, now and later in this clone?`, ['no', 'yes'])) !== 'yes')
    throw error;
  await user.repo.git.text(['config', MODE_SETTING, 'off']);
  return undefined;
}
