/**
 * Linux confines a command with bubblewrap, in a file system that holds only what is mounted there. The library's own
 * wrapper starts from all of this machine's files, sockets among them, and cannot put a folder in another's place.
 */

import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { shellWord } from '../../core/text.ts';
import type { Env } from '../../system/env.ts';
import { statsOf, textOf } from '../../system/files.ts';
import { findOnPath } from '../../system/programs.ts';
import { type Network, proxyVariables } from './network.ts';
import type { Cell, Platform } from './platform.ts';
import { type Mount, wanted } from './view.ts';

const SYSTEM = [
  ...['/usr', '/bin', '/sbin', '/lib', '/lib32', '/lib64', '/libx32', '/etc', '/etc/resolv.conf', '/opt', '/sys'],
  ...['/nix/store', '/gnu/store', '/run/current-system', '/snap', '/home/linuxbrew/.linuxbrew'],
  ...['/var/cache/fontconfig', '/var/lib/ca-certificates', '/var/lib/gems'],
];

/** Root could read these, as their owner. */
const SYSTEM_KEYS = ['/etc/ssh', '/etc/ssl/private', '/etc/shadow', '/etc/shadow-', '/etc/gshadow', '/etc/gshadow-'];

const PACKAGES = { bwrap: 'bubblewrap', socat: 'socat' };
const INSTALLERS = ['apt-get install', 'dnf install', 'pacman -S', 'zypper install', 'apk add'];

/** Each kernel setting that keeps bubblewrap from starting, with the value that does so and the one that does not. */
const KERNEL_SETTINGS = [
  ['kernel.apparmor_restrict_unprivileged_userns', '1', '0'],
  ['kernel.unprivileged_userns_clone', '0', '1'],
  ['user.max_user_namespaces', '0', '15000'],
] as const;

/** Where the launch's sockets are inside. */
const DOORS = '/run/loopx';
/** Above the ports that Linux hands out, and no port that a project is likely to choose. */
const PROXY_PORT = 61128;

/** A shell function that leads a port of the sandbox's loopback to a socket. It returns once the port is open. */
const bridgeFunction = (socat: string) => `bridge() {
  (trap '' PIPE; ${shellWord(socat)} -d -d -t 60 TCP4-LISTEN:$1,bind=127.0.0.1,fork,reuseaddr,nodelay,backlog=256 UNIX-CONNECT:${DOORS}/$1 2>&1 >/dev/null </dev/null &) |
    { while read -r line; do case $line in *' listening on '*) exit ;; esac; last=$line; done; echo "$last" >&2; exit 1; }
}`;

function flagsFor({ path, access }: Mount): string[] {
  if (access === 'read') return ['--ro-bind', path, path];
  if (access === 'write') return [path.startsWith('/dev/') ? '--dev-bind' : '--bind', path, path];
  return statsOf(path)?.isDirectory() ? ['--tmpfs', path] : ['--ro-bind', '/dev/null', path];
}

function fileFlags({ folder, home, mounts, links }: Cell): string[] {
  const own = (name: string, at: string) => {
    mkdirSync(join(folder, name), { recursive: true });
    return { at, flags: ['--bind', join(folder, name), at] };
  };
  return [
    ...mounts.map((mount) => ({ at: mount.path, flags: flagsFor(mount) })),
    ...[own('tmp', '/tmp'), own('var-tmp', '/var/tmp'), own('doors', DOORS)],
    { at: home.path, flags: ['--bind', home.folder, home.path] },
    ...links.map(({ at, target }) => ({ at, flags: ['--symlink', target, at] })),
  ]
    .sort((a, b) => a.at.length - b.at.length)
    .flatMap(({ flags }) => flags);
}

/** Starts the servers outside, and gives the ports that lead to them inside. */
async function openDoors(network: Network, doors: string): Promise<number[]> {
  const ports = network.rules.ports.filter((port) => port !== PROXY_PORT);
  await network.startProxy(join(doors, String(PROXY_PORT)));
  for (const port of ports) await network.forward(join(doors, String(port)), port);
  return [PROXY_PORT, ...ports];
}

/** `env` is the user's own, so that no program of a work tree can stand in for bubblewrap. */
export function linux(env: Env): Platform {
  const [bwrap = 'bwrap', socat = 'socat'] = Object.keys(PACKAGES).map((name) => findOnPath(name, env));
  return {
    system: [...wanted('read', [...SYSTEM, socat]), ...wanted('hidden', SYSTEM_KEYS)],
    homePath: (_folder, usersHome) => (usersHome === '/' ? '/home/loopx' : usersHome),

    problem() {
      const missing = Object.entries(PACKAGES).flatMap(([program, name]) => (findOnPath(program, env) ? [] : name));
      const install = INSTALLERS.find((line) => findOnPath(line.split(' ')[0] as string, env)) ?? INSTALLERS[0];
      if (missing.length === 0) return undefined;
      const cause = `${missing.join(' and ')} ${missing.length > 1 ? 'are' : 'is'} not installed`;
      return { cause, cure: [`sudo ${install} ${missing.join(' ')}`] };
    },

    cure: () =>
      KERNEL_SETTINGS.flatMap(([name, forbids, allows]) =>
        textOf(`/proc/sys/${name.replace('.', '/')}`)?.trim() === forbids ? `sudo sysctl -w ${name}=${allows}` : [],
      ),

    async confine(cell) {
      const { network, cwd } = cell;
      const files = fileFlags(cell);
      const doors = join(cell.folder, 'doors');
      const ports = network ? await openDoors(network, doors) : [];
      const steps = [...ports.map((port) => `bridge ${port}`), `: >${DOORS}/started`, 'exec "$@"'];
      return {
        // With --die-with-parent a command would be killed with no time to save. The watchdog ends it if we die.
        under: [
          ...[bwrap, '--unshare-user', '--unshare-pid', '--unshare-ipc', ...(network ? ['--unshare-net'] : [])],
          ...['--cap-drop', 'ALL', '--dev', '/dev', '--proc', '/proc', ...files, '--chdir', cwd],
          ...['--', '/bin/sh', '-c', `${bridgeFunction(socat)}\n${steps.join(' && ')}`, 'loopx'],
        ],
        variables: { TMPDIR: '/tmp', ...(network && proxyVariables(`http://127.0.0.1:${PROXY_PORT}`)) },
        startedFile: join(doors, 'started'),
      };
    },
  };
}
