/** Where a clone's board is served. The port and the secret are kept, so that a page or a bookmark outlives a start. */

import { randomBytes, randomInt } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import type { Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { dirname, join } from 'node:path';
import type { Session } from '../app/session/session.ts';
import { invalid, messageOf } from '../core/errors.ts';
import { digest } from '../system/digest.ts';
import { tryLock } from '../system/lock.ts';
import { settingsFolder } from '../system/paths.ts';

export interface Address {
  port: number;
  secret: string;
  /** The next start will have the same. */
  isKept: boolean;
  /** Why this is not the address of the last start. */
  warning?: string;
  release?(): void;
}

/** These lie below the ports that the system lends to outgoing connections, so nothing takes one by chance. */
const PORTS = [20_000, 30_000] as const;
const TRIES = 20;

const newSecret = () => randomBytes(16).toString('hex');

/** It lies outside the repository, where the sandbox lets no agent look. */
function addressFile({ repo, options: { env } }: Session): string {
  return join(settingsFolder(env), 'boards', digest(repo.commonDir));
}

async function listen(server: Server, port: number): Promise<number> {
  try {
    await once(server.listen(port, '127.0.0.1'), 'listening');
    return (server.address() as AddressInfo).port;
  } catch (error) {
    throw invalid('port_unavailable', `Port ${port} cannot be used: ${messageOf(error)}`, 'loopx board');
  }
}

function listenAnywhere(server: Server, triesLeft = TRIES): Promise<number> {
  const listening = listen(server, randomInt(...PORTS));
  return triesLeft ? listening.catch(() => listenAnywhere(server, triesLeft - 1)) : listening;
}

async function listenAsBefore(server: Server, file: string, wanted?: number): Promise<Omit<Address, 'isKept'>> {
  const [, last, secret] = /^(\d+) ([0-9a-f]{32})\s*$/.exec(existsSync(file) ? readFileSync(file, 'utf8') : '') ?? [];
  let warning: string | undefined;
  if (secret && (wanted ?? Number(last)) === Number(last)) {
    try {
      return { port: await listen(server, Number(last)), secret };
    } catch (error) {
      // Whoever holds the port gets the secret from any browser that opens the old address.
      rmSync(file, { force: true });
      if (wanted) throw error;
      warning = `Another program has taken port ${last}, so the board has a new address. Close any page that has the old one.`;
    }
  }
  const address = { port: await (wanted ? listen(server, wanted) : listenAnywhere(server)), secret: newSecret() };
  writeFileSync(file, `${address.port} ${address.secret}\n`, { mode: 0o600 });
  return { ...address, warning };
}

/** Gives the lock on the clone's address, or why this board cannot have that. */
function lockAddress(file: string): { release(): void } | string {
  try {
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    const lock = tryLock(`${file}.lock`, {});
    return 'release' in lock ? lock : 'another board of this clone is running';
  } catch (error) {
    return `it cannot be stored (${messageOf(error)})`;
  }
}

/** Has the server listen on loopback. A `wanted` port is kept for later starts too. */
export async function takeAddress(server: Server, session: Session, wanted?: number): Promise<Address> {
  const file = addressFile(session);
  const lock = lockAddress(file);
  if (typeof lock === 'string') {
    const warning = `This address serves only for this start, because ${lock}.`;
    return { port: await listen(server, wanted ?? 0), secret: newSecret(), isKept: false, warning };
  }
  try {
    return { ...(await listenAsBefore(server, file, wanted)), isKept: true, release: lock.release };
  } catch (error) {
    lock.release();
    server.close();
    throw error;
  }
}
