/** The record of what `host install` added. It is committed, so that any clone can uninstall exactly that. */
import { invalid, messageOf } from '../../../core/errors.ts';
import type { Extra } from '../types.ts';
import type { Created } from './formats.ts';

export const MANIFEST = '.loopx/hosts.json';

export interface Manifest {
  hosts: Map<string, Extra[]>;
  /** Each piece that we added, with the digest that tells whether the user has changed it since. */
  added: Map<string, string>;
  created: Created;
}

export function readManifest(text = '{}'): Manifest {
  try {
    const { hosts = {}, added = {}, created = [] } = JSON.parse(text.replace(/^\uFEFF/, ''));
    if (!Object.values(hosts).every(Array.isArray)) throw new Error('each host should have a list');
    return { hosts: new Map(Object.entries(hosts)), added: new Map(Object.entries(added)), created: new Set(created) };
  } catch (error) {
    throw invalid('host_config_broken', `${MANIFEST} cannot be read: ${messageOf(error)}.`, `git restore ${MANIFEST}`);
  }
}

/** The file's text, or nothing when no host is installed. */
export function writeManifest({ hosts, added, created }: Manifest): string | undefined {
  if (hosts.size === 0) return undefined;
  const sorted = <T>(map: Map<string, T>) => Object.fromEntries([...map].sort());
  return `${JSON.stringify({ hosts: sorted(hosts), added: sorted(added), created: [...created].sort() }, null, 2)}\n`;
}
