/** The sandbox of one run. It decides what each command may use, and `launch.ts` builds the walls. */

import { AsyncLocalStorage } from 'node:async_hooks';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { isAbsolute, join, resolve } from 'node:path';
import { messageOf } from '../../core/errors.ts';
import { type Allowances, joinAllowances, type SandboxMode } from '../../core/sandbox.ts';
import { listed } from '../../core/text.ts';
import type { GitSetting } from '../../git/settings.ts';
import type { Env } from '../../system/env.ts';
import { oneAtATime } from '../../system/one-at-a-time.ts';
import { isOnPath } from '../../system/programs.ts';
import type { CommandExit } from '../command.ts';
import { maskerFor } from '../output/mask.ts';
import type { Confinement, LaunchPolicy, Purpose } from '../policy.ts';
import { unstarted } from '../process/start.ts';
import { ROLES } from '../roles.ts';
import { absolutePath, type Folders, pathProblem } from './allowed-paths.ts';
import { Caches } from './caches.ts';
import { type ConfinedCommand, type Grant, type Machine, runConfined } from './launch.ts';
import { linux } from './linux.ts';
import { macos } from './macos.ts';
import { accessTo } from './network.ts';
import type { Problem } from './platform.ts';
import { Registries } from './registries.ts';
import { SetupHosts } from './setup-hosts.ts';
import { toolchainsOf } from './toolchains.ts';
import { UserHome } from './user-home.ts';
import { UserSettings } from './user-settings.ts';
import { liesIn, realPathOf } from './view.ts';

const MOST_REFUSALS = 10;
const PROBE_MS = 30_000;

export interface SandboxOptions extends Omit<Folders, 'home'> {
  mode: SandboxMode;
  /** The user's own environment, and the settings of their global git config. */
  env: Env;
  gitSettings: GitSetting[];
  /** The user has somebody else's branch checked out, so no package manager is asked there. */
  distrustsCheckout: boolean;
  /** Holds the trees of all jobs. It is among the guarded folders. */
  jobs: string;
  /** Keeps the caches, the hosts' sessions and the hosts of `setup` from run to run. */
  folder: string;
  /** A temporary folder, by its real path. */
  scratch: string;
  /** What the user has allowed for this clone. It may change during a run. */
  readAllowed(): Promise<Partial<Allowances>>;
}

/** How the commands of one piece of work run, where that differs from the usual. */
export interface Circumstances {
  /** No agent has touched the commit, so `setup` may reach any host. Those that it uses stay allowed. */
  onStartingCommit?: boolean;
  /** Nothing is confined. */
  outside?: boolean;
  also?: Partial<Allowances>;
  /** Is given the hosts that were refused. */
  refused?: Set<string>;
}

/** Inside, only a shell would find out, and its exit code would pass for the program's own. */
function missingProgram({ run, env }: ConfinedCommand): CommandExit | undefined {
  const [program] = typeof run === 'string' ? [] : run;
  const isRelative = program?.includes('/') && !isAbsolute(program);
  return program && !isRelative && !isOnPath(program, env) ? unstarted(`spawn ${program} ENOENT`) : undefined;
}

export class Sandbox implements Confinement {
  mode: SandboxMode;
  readonly secrets = new Set<string>();
  readonly setupHosts: SetupHosts;
  /** What `readAllowed` last gave. */
  allowed: Partial<Allowances> = {};
  private readonly machine: Machine;
  /** An agent may edit a package where it is cached, and no check must see that. */
  private readonly agentsCaches: Caches;
  private readonly folders: Folders;
  private readonly registries: Registries;
  private readonly circumstances = new AsyncLocalStorage<{ now: Circumstances }>();
  /** Checks that could meet in a service of this machine wait for each other here. */
  private readonly usingServices = oneAtATime();

  constructor(private readonly options: SandboxOptions) {
    const { env, project, guarded, folder, scratch } = options;
    const home = new UserHome(env);
    const hidden = [home.folder, project, ...guarded];
    this.mode = options.mode;
    this.folders = { home: home.folder, project, guarded };
    this.registries = new Registries(env, home, project, options.distrustsCheckout);
    this.setupHosts = new SetupHosts(join(folder, 'setup-hosts.json'));
    this.agentsCaches = new Caches(join(folder, 'agent-caches'), env, home);
    this.machine = {
      platform: process.platform === 'darwin' ? macos(hidden) : linux(env),
      env,
      hidden,
      toolchains: toolchainsOf(env, liesIn(project, home.folder) ? guarded : [project, ...guarded], [
        ...hidden,
        tmpdir(),
        '/tmp',
      ]),
      settings: new UserSettings(home, options.gitSettings),
      caches: new Caches(join(folder, 'caches'), env, home),
      sessionsFolder: join(folder, 'sessions'),
      secrets: this.secrets,
      scratch,
    };
    for (const token of this.machine.settings.secrets) this.secrets.add(token);
  }

  async reloadAllowed() {
    this.allowed = await this.options.readAllowed();
  }

  confines({ role, hasOwnSandbox }: Purpose): boolean {
    if (this.mode === 'off' || hasOwnSandbox || this.circumstances.getStore()?.now.outside) return false;
    return this.mode === 'agent' ? role === 'agent' : ROLES[role].isConfined;
  }

  /** Holds for the commands that `work` starts before it ends, and for none that run beside it. */
  during<T>(now: Circumstances, work: () => Promise<T>): Promise<T> {
    const held = { now };
    return this.circumstances.run(held, work).finally(() => {
      held.now = {};
    });
  }

  /** Why a path makes no sense. */
  pathProblem(config: Partial<Allowances> | undefined): string | undefined {
    return pathProblem(joinAllowances(config), this.folders);
  }

  /** Starts one command, to see whether this machine can confine any. */
  async problem(): Promise<Problem | undefined> {
    const { platform, env, scratch } = this.machine;
    if (process.platform !== 'linux' && process.platform !== 'darwin')
      return { cause: 'it needs Linux, WSL 2 or macOS', cure: [] };
    const missing = platform.problem();
    if (missing) return missing;
    const cwd = mkdtempSync(join(scratch, 'probe-'));
    const command = { role: 'check', run: 'true', cwd, env, log: join(cwd, 'log'), timeoutMs: PROBE_MS } as const;
    const cause = await runConfined(command, this.machine, { ...joinAllowances(), allowsOther: async () => false })
      .then(({ ok, how }) => (ok ? undefined : `a trial command ${how}`))
      .catch((error: unknown) => messageOf(error).replace(/^The sandbox could not start: /, ''))
      .finally(() => rmSync(cwd, { recursive: true, force: true }));
    return cause === undefined ? undefined : { cause, cure: platform.cure() };
  }

  async run(command: ConfinedCommand, { allowances: config, isAgentsTree }: LaunchPolicy): Promise<CommandExit> {
    const missing = missingProgram(command);
    if (missing) return missing;
    if (command.role === 'agent') await this.reloadAllowed();
    const now = this.circumstances.getStore()?.now ?? {};
    const isTrusted = command.role === 'setup' && !!now.onStartingCommit;
    const allowed = joinAllowances(config, this.allowed, now.also);
    const [used, refused] = [new Set<string>(), new Set<string>()];
    const unneeded = (command.hosts ?? []).flatMap(({ unneededHosts = [] }) => unneededHosts);
    const absolute = (paths: string[]) => paths.map((path) => absolutePath(path, this.folders));
    // Another job may have put a link to anywhere in place of a folder that it lends.
    const unlinked = (paths: string[] = []) =>
      paths.filter((path) => !liesIn(this.options.jobs, path) || realPathOf(path) === resolve(path));
    const grant: Grant = {
      ...joinAllowances(allowed, accessTo(await this.registries.ofProject())),
      read: [...absolute(allowed.read), ...unlinked(command.reach?.read)],
      write: [...absolute(allowed.write), ...unlinked(command.reach?.write)],
      sockets: absolute(allowed.sockets),
      allowsOther: async (name, matches) => {
        if (isTrusted) return !!used.add(name);
        if (matches(unneeded)) return false;
        if (matches(this.setupHosts.all) || matches(accessTo(await this.registries.all()).hosts)) return true;
        if (refused.size < MOST_REFUSALS) refused.add(name);
        return false;
      },
    };
    const caches = isAgentsTree || command.role === 'agent' ? this.agentsCaches : this.machine.caches;
    const run = () => runConfined(command, { ...this.machine, caches }, grant);
    const mayCollide = command.role === 'check' && allowed.ports.length + allowed.sockets.length > 0;
    const exit = await (mayCollide ? this.usingServices(run) : run());
    if (isTrusted && (exit.ok || used.size)) this.setupHosts.add(String(command.run), [...used]);
    for (const name of refused) now.refused?.add(name);
    return withRefusals(exit, [...refused], command);
  }
}

/** A command chooses the names that it asks for, and they may reach the state. So one that holds a secret is dropped. */
function withRefusals(exit: CommandExit, refused: string[], { env, secrets = [], role }: ConfinedCommand): CommandExit {
  const mask = maskerFor(env, [...secrets, ...secrets.map((secret) => secret.toLowerCase())]);
  const refusedHosts = refused.filter((name) => mask(name) === name);
  if (refusedHosts.length === 0) return exit;
  const isToldApart = exit.ok || role === 'agent';
  return {
    ...exit,
    refusedHosts,
    how: isToldApart ? exit.how : `${exit.how} (the sandbox had refused ${listed(refusedHosts)})`,
  };
}
