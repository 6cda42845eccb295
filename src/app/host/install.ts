import { homedir } from 'node:os';
import { chatOf, HOSTS, headlessCommand, hostOf } from '../../agents/catalog.ts';
import { applyPlan, diskAt } from '../../agents/chat/install/disk.ts';
import { MANIFEST, readManifest } from '../../agents/chat/install/manifest.ts';
import { type Disk, type Plan, planHosts } from '../../agents/chat/install/plan.ts';
import { EXTRAS, type Extra } from '../../agents/chat/types.ts';
import type { Host } from '../../agents/host.ts';
import { ANSWER_MS, outputOf, programProblem } from '../../agents/program.ts';
import { invalid } from '../../core/errors.ts';
import { unique } from '../../core/model.ts';
import type { Session } from '../session/session.ts';

export interface UninstallInput {
  hosts: string[];
  /** In the home folder, for every project. */
  user?: boolean;
  dry_run?: boolean;
}

export interface InstallInput extends UninstallInput, Partial<Record<Extra, boolean>> {
  /** Edit a host's existing files though its program is not on PATH. */
  force?: boolean;
}

function diskOf({ repo, options: { env } }: Session, { user }: UninstallInput) {
  const root = user ? (env.HOME ?? env.USERPROFILE ?? homedir()) : repo.top;
  if (!root) throw invalid('no_work_tree', "A host's files go in a work tree, and this repository is bare.");
  return diskAt(root, user);
}

const shown = (root: string, hosts: Host[], plan: Plan, { dry_run }: UninstallInput) => ({
  ok: true as const,
  hosts: hosts.map(({ id }) => id),
  root,
  dry_run: !!dry_run,
  files: plan.changes.map(({ path, action }) => ({ path, action })),
});

/** The files that exist already, and are not ours, which installing a host would edit. */
function editedFiles(disk: Disk, host: Host, extras: Extra[]): string[] {
  const { created } = readManifest(disk.read(MANIFEST));
  return planHosts(disk, [host], extras).changes.flatMap(({ path, action }) =>
    action === 'update' && path !== MANIFEST && !created.has(path) ? path : [],
  );
}

/** Why a host would not work yet. One that is missing still gets new files, which also serve teammates, apps and editors; its own stay as they are. */
async function obstacles(
  hosts: Host[],
  disk: Disk,
  extras: Extra[],
  launcher: Session['launcher'],
  force?: boolean,
): Promise<string[]> {
  const cwd = disk.root;
  const found = await Promise.all(hosts.map((host) => programProblem(host, cwd, launcher)));
  for (const [index, host] of hosts.entries()) {
    const problem = found[index];
    if (problem?.code === 'host_version') throw problem;
    const edited = problem && !force ? editedFiles(disk, host, extras) : [];
    if (!problem || edited.length === 0) continue;
    const again = [
      'loopx host install',
      host.id,
      ...[...extras, ...(disk.user ? ['user'] : []), 'force'].map((flag) => `--${flag}`),
    ].join(' ');
    throw invalid(
      problem.code,
      `${problem.message} So ${edited.join(', ')} was not edited, and nothing was changed.`,
      ...problem.next,
      again,
    );
  }
  const problems = found.flatMap((each) => each ?? []);
  // Hosts start loopx with their own environment, so it is tried in an agent's.
  const loopx = await outputOf(launcher, {
    role: 'agent',
    run: ['git', 'loopx', '--version'],
    cwd,
    timeoutMs: ANSWER_MS,
  });
  return [
    ...problems.map(({ message, next }) => [message, ...next.map((command) => `To get it: ${command}`)].join(' ')),
    ...(loopx.failure
      ? ['Hosts start loopx from PATH, and `git loopx` does not run here. Install git-loopx globally.']
      : []),
  ];
}

/** Checks the hosts and works out every edit. Nothing is written until `apply`. */
export async function planInstall(session: Session, input: InstallInput) {
  const hosts = unique(input.hosts.map(hostOf));
  const disk = diskOf(session, input);
  const extras = EXTRAS.filter((extra) => input[extra]);
  const plan = planHosts(disk, hosts, extras);
  const warnings = [...(await obstacles(hosts, disk, extras, session.launcher, input.force)), ...plan.kept];
  const steps = hosts.flatMap((host) => {
    const parts = chatOf(host).parts(disk.root);
    for (const extra of extras.filter((each) => !parts[each])) {
      warnings.push(`${host.name} has no files for --${extra}.`);
    }
    return (['base', ...extras] as const).flatMap((part) => parts[part]?.notes ?? []);
  });
  return {
    result: { ...shown(disk.root, hosts, plan, input), steps: unique(steps), warnings },
    apply: () => applyPlan(disk.root, plan),
  };
}

/** Writes each host's skill and MCP entry, and on request its loop and hooks. It can be repeated. */
export async function installHost(session: Session, input: InstallInput) {
  const { result, apply } = await planInstall(session, input);
  if (!input.dry_run) apply();
  return result;
}

/** Removes what `installHost` added, less what another installed host still needs. */
export async function uninstallHost(session: Session, input: UninstallInput) {
  const hosts = unique(input.hosts.map(hostOf));
  const disk = diskOf(session, input);
  const plan = planHosts(disk, hosts);
  if (!input.dry_run) applyPlan(disk.root, plan);
  return { ...shown(disk.root, hosts, plan, input), warnings: plan.kept };
}

/** What each host can do, how it was tested and, in a work tree, whether it is installed there. */
export function listHosts(session?: Session) {
  const top = session?.repo.top;
  const installed = readManifest(top && diskAt(top).read(MANIFEST)).hosts;
  const hosts = HOSTS.map((host) => {
    const { id, name, tested } = host;
    const { entry, keptGoingBy, abilities, parts } = chatOf(host);
    return {
      ...{ id, name, entry, driver: keptGoingBy, abilities, tested },
      headless: headlessCommand(host)?.argv,
      extras: EXTRAS.filter((extra) => extra in parts('.')),
      installed: installed.has(id),
    };
  });
  return { ok: true as const, hosts };
}
