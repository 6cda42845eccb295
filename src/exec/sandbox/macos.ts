/** macOS confines a command with Seatbelt, which forbids paths and cannot move them. Its loopback is the machine's. */

import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync } from 'node:fs';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { wrapCommandWithSandboxMacOS } from '@anthropic-ai/sandbox-runtime/dist/sandbox/macos-sandbox-utils.js';
import { type Network, proxyVariables } from './network.ts';
import type { Cell, Platform } from './platform.ts';
import { accessAt, type Mount } from './view.ts';

/** Where people's files and other programs' sockets are. Everything else is the system, and can be read. */
const NOT_THE_SYSTEM = ['/Users', '/Volumes', '/private/tmp', '/private/var/folders', '/private/var/root'];

const DEVICES = ['/dev/null', '/dev/stdout', '/dev/stderr', '/dev/tty', '/dev/fd', '/dev/dtracehelper'];

/** File watchers need the first, HTTP clients in Rust and Python the second, and Chromium's processes the others. */
const SERVICES = ['com.apple.FSEvents', 'com.apple.SystemConfiguration.*', 'org.chromium.*', 'com.google.chrome.*'];

/** The library has no setting for these rules, so they are put in after this one of its own. */
const FIRST_RULE = '(allow process-fork)';
const CHROMIUM_RULE = '(allow mach-register (global-name-prefix "org.chromium.") (global-name-prefix "com.google."))';
/** The library's own open network would open every Unix socket too, such as the SSH agent's. */
const OPEN_NETWORK_RULE = '(allow network-outbound (remote ip "*:*") (literal "/private/var/run/mDNSResponder"))';

async function proxyOf(network: Network) {
  const password = randomUUID();
  const server = await network.startProxy({ host: '127.0.0.1', port: 0 }, password);
  return proxyVariables(`http://loopx:${password}@127.0.0.1:${(server.address() as AddressInfo).port}`);
}

function shellLine({ folder, mounts, links, sockets, network }: Cell, usersFolders: string[]): string {
  const paths = (access: Mount['access']) => mounts.filter((mount) => mount.access === access).map(({ path }) => path);
  const writable = [folder, ...paths('write')];
  const outer = (path: string) => mounts.filter((mount) => mount.path !== path);
  const line = wrapCommandWithSandboxMacOS({
    command: 'export TMPDIR="$0/tmp/"; : >"$0/started" && exec "$@"',
    binShell: '/bin/sh',
    needsNetworkRestriction: true,
    allowLocalBinding: true,
    allowUnixSockets: [...writable, ...sockets],
    allowMachLookup: SERVICES,
    // Without the service that this allows, programs in Go can verify no certificate.
    enableWeakerNetworkIsolation: true,
    allowPty: true,
    allowGitConfig: true,
    readConfig: {
      denyOnly: [...NOT_THE_SYSTEM, ...usersFolders],
      allowWithinDeny: [...writable, ...paths('read'), ...links.map(({ at }) => at)],
    },
    writeConfig: {
      allowOnly: [...DEVICES, ...writable],
      denyWithinAllow: paths('read').filter((path) => accessAt(outer(path), path) === 'write'),
    },
  });
  // The line starts outside, where a PATH that leads into the work tree must not choose the program.
  return line
    .replace(/^env /, '/usr/bin/env ')
    .replace(FIRST_RULE, [FIRST_RULE, CHROMIUM_RULE, ...(network ? [] : [OPEN_NETWORK_RULE])].join('\n'));
}

export const macos = (usersFolders: string[]): Platform => ({
  system: [],
  homePath: (folder) => folder,
  problem: () => (existsSync('/usr/bin/sandbox-exec') ? undefined : { cause: 'there is no sandbox-exec', cure: [] }),
  cure: () => [],

  async confine(cell) {
    const { folder, network } = cell;
    const tmp = join(folder, 'tmp');
    mkdirSync(tmp);
    return {
      under: ['/bin/sh', '-c', `exec ${shellLine(cell, usersFolders)} "$0" "$@"`, folder],
      // Apple's compilers and its git keep these caches in a folder of the user's, whatever TMPDIR says.
      variables: {
        xcrun_db: join(tmp, 'xcrun_db'),
        CLANG_MODULE_CACHE_PATH: tmp,
        ...(network && (await proxyOf(network))),
      },
      startedFile: join(folder, 'started'),
    };
  },
});
