/** Builds the sandbox of one command, runs the command in it, and takes it down. */

import { existsSync, mkdirSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { LoopxError } from '../../core/errors.ts';
import { type Allowances, joinAllowances } from '../../core/sandbox.ts';
import { oneLine } from '../../core/text.ts';
import { digest } from '../../system/digest.ts';
import type { Env } from '../../system/env.ts';
import { tailOf } from '../../system/log-file.ts';
import type { CommandExit, PreparedCommand } from '../command.ts';
import type { Purpose } from '../policy.ts';
import { runCommand } from '../process/run.ts';
import type { Caches } from './caches.ts';
import { type LentToHost, lendToHost } from './host-files.ts';
import { accessTo, Network, type NetworkRules } from './network.ts';
import type { Platform } from './platform.ts';
import { PrivateHome } from './private-home.ts';
import { installOf, uncovers } from './toolchains.ts';
import { UserHome } from './user-home.ts';
import type { UserSettings } from './user-settings.ts';
import { usableInside } from './variables.ts';
import { viewOf, type Wanted, wanted } from './view.ts';

export type ConfinedCommand = PreparedCommand & Purpose;

/** What all launches of a run share. */
export interface Machine {
  platform: Platform;
  /** The user's own environment. */
  env: Env;
  /** The user's home, their checkout and the folder of all jobs. */
  hidden: string[];
  toolchains: Wanted[];
  settings: UserSettings;
  caches: Caches;
  sessionsFolder: string;
  /** Is given the tokens of each login that is lent. */
  secrets: Set<string>;
  /** A temporary folder, by its real path. */
  scratch: string;
}

/** What one launch may use. Paths are absolute. */
export interface Grant extends Allowances, Pick<NetworkRules, 'allowsOther'> {}

/** Its name is the same from one launch in a tree to the next, since on macOS build tools remember the home's path. */
function makeFolder(scratch: string, cwd: string): string {
  mkdirSync(scratch, { recursive: true, mode: 0o700 });
  for (let count = 0; ; count++) {
    const folder = join(scratch, digest(`${count} ${cwd}`).slice(0, 6));
    if (existsSync(folder)) continue;
    mkdirSync(folder);
    return folder;
  }
}

function pathsOf(command: ConfinedCommand, machine: Machine, grant: Grant): Wanted[] {
  const { cwd, firstOnPath, programs = [] } = command;
  const { platform, hidden, toolchains, settings, caches } = machine;
  const named = [...programs.flatMap(installOf), ...settings.namedFiles, ...caches.lent];
  return [
    ...platform.system,
    ...wanted('hidden', hidden),
    ...toolchains,
    ...wanted(
      'read',
      named.filter((path) => existsSync(path) && !uncovers(hidden, path)),
    ),
    ...wanted('read', [...grant.read, ...grant.sockets, ...(firstOnPath ? [firstOnPath] : [])]),
    ...wanted('write', [cwd, ...grant.write]),
  ];
}

/** An agent whose model we do not know may need any host, and may not heed a proxy. */
function networkOf(
  { role, hosts = [], isModelKnown }: ConfinedCommand,
  machine: Machine,
  grant: Grant,
  lent: LentToHost[],
  user: UserHome,
) {
  if (role === 'agent' && !isModelKnown) return undefined;
  const models = { hosts: hosts.flatMap((needs) => needs.modelHosts(machine.env, (path) => user.textOf(path))) };
  const allowed = joinAllowances(grant, models, accessTo(lent.flatMap(({ addresses }) => addresses)));
  return new Network({ ...allowed, allowsOther: grant.allowsOther, usersProxy: machine.settings.proxy }, machine.env);
}

export async function runConfined(command: ConfinedCommand, machine: Machine, grant: Grant): Promise<CommandExit> {
  const { platform, env, settings, caches } = machine;
  const { cwd, hosts = [] } = command;
  const withTokens = command.role === 'setup';
  const user = new UserHome(
    env,
    hosts.flatMap(({ moved = [] }) => moved),
  );
  const folder = makeFolder(machine.scratch, cwd);
  const lent: LentToHost[] = [];
  let network: Network | undefined;
  try {
    const home = new PrivateHome(join(folder, 'home'), platform.homePath(join(folder, 'home'), user.folder));
    for (const [name, text] of settings.files({ withTokens })) home.append(name, text);
    for (const needs of hosts) lent.push(lendToHost(needs, { ...machine, env: command.env, user, home }));
    const cached = caches.prepare(home, env);
    const view = viewOf([
      ...pathsOf(command, machine, grant),
      ...wanted('write', cached.folders),
      ...lent.flatMap(({ paths }) => paths),
    ]);
    const links = home.makeLinks(view.links, user.folder, view.mounts);
    network = networkOf(command, machine, grant, lent, user);
    const cell = { folder, home, cwd, mounts: view.mounts, links, sockets: grant.sockets, network };
    const { under, variables, startedFile } = await platform.confine(cell);
    const usable = usableInside(command.env, { unset: user.movingVariables, hasOwnNetwork: !!network, withTokens });
    // What the launch itself has set stays as it is, except for PATH, which `firstOnPath` has been added to.
    const own = { ...command.variables, PATH: command.env.PATH };
    const inside = { ...usable, ...cached.variables, ...variables, HOME: home.path, ...own };
    const exit = await runCommand({ ...command, env: inside, under });
    if (exit.stopped || exit.unstarted || existsSync(startedFile)) return exit;
    const said = oneLine(command.log ? tailOf(command.log, 1) : '', 300) || `it ${exit.how}`;
    throw new LoopxError('sandbox_failed', `The sandbox could not start: ${said}`, { next: ['loopx doctor'] });
  } finally {
    network?.close();
    for (const each of lent) each.close();
    // What a command has made read-only stays behind, and goes with the run's other temporary files.
    await rm(folder, { recursive: true, force: true }).catch(() => undefined);
  }
}
