/** Gives an agent's host its settings, its login and a place for its sessions. */

import { existsSync, mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { Env } from '../../system/env.ts';
import { statsOf, textOf } from '../../system/files.ts';
import type { HostNeeds } from '../policy.ts';
import { keepInStep } from './login.ts';
import type { PrivateHome } from './private-home.ts';
import { urlsIn } from './registries.ts';
import type { UserHome } from './user-home.ts';
import { realPathOf, type Wanted } from './view.ts';

/** In a settings file or the environment: the address of a model, after the name of its setting. */
const MODEL_ADDRESS = /(?:base_?url|endpoint|api_base)"?\s*[:=]\s*["']?https?:[^\s"']+/gi;

interface Lender {
  /** The variables that the host gets. */
  env: Env;
  user: UserHome;
  home: PrivateHome;
  sessionsFolder: string;
  secrets: Set<string>;
}

export interface LentToHost {
  paths: Wanted[];
  /** The models' addresses that the user has set. */
  addresses: URL[];
  /** Takes renewed tokens back. It must be called when the host has ended. */
  close(): void;
}

/** The names that a pattern stands for. Its last part may start with `*`. */
function namesLike(pattern: string, user: UserHome): string[] {
  if (!basename(pattern).startsWith('*')) return [pattern];
  const folder = user.pathOf(dirname(pattern));
  const names = statsOf(folder)?.isDirectory() ? readdirSync(folder) : [];
  return names.filter((name) => name.endsWith(basename(pattern).slice(1))).map((name) => join(dirname(pattern), name));
}

function withoutFields(content: Buffer, fields: string[] | undefined): Buffer | string {
  if (!fields) return content;
  try {
    return JSON.stringify({ ...JSON.parse(content.toString()), ...Object.fromEntries(fields.map((name) => [name])) });
  } catch {
    return '{}';
  }
}

export function lendToHost(needs: HostNeeds, { env, user, home, sessionsFolder, secrets }: Lender): LentToHost {
  const paths: Wanted[] = [];
  const isRelevant = (name: string) => needs.variables.test(name) || name === 'GOOGLE_APPLICATION_CREDENTIALS';
  const texts = Object.entries(env).flatMap(([name, value]) => (isRelevant(name) ? `${name}=${value}` : []));
  // A variable may name a file of settings, or a service account's key.
  for (const [name, path] of Object.entries(env))
    if (isRelevant(name) && path?.startsWith('/') && existsSync(path) && statsOf(path)?.isFile())
      paths.push({ path, access: 'read' });
  for (const name of needs.settings.flatMap((pattern) => namesLike(pattern, user))) {
    const stats = statsOf(user.pathOf(name));
    if (stats?.isDirectory()) paths.push({ path: user.pathOf(name), at: join(user.folder, name), access: 'read' });
    if (!stats?.isFile()) continue;
    const content = withoutFields(readFileSync(user.pathOf(name)), needs.leftOut?.[name]);
    home.append(name, content);
    texts.push(content.toString());
  }
  if (process.platform === 'darwin' && needs.usesKeychain)
    paths.push({ path: user.pathOf('Library/Keychains'), access: 'write' });

  const folder = join(sessionsFolder, needs.name);
  mkdirSync(folder, { recursive: true });
  paths.push({ path: folder, access: 'write' });
  for (const name of needs.sessions) {
    const kept = join(folder, basename(name));
    if (name.endsWith('/') && !readdirSync(folder).includes(basename(name))) mkdirSync(kept);
    home.link(name.replace(/\/$/, ''), kept);
  }

  const stops = needs.logins.flatMap((name) => {
    const original = realPathOf(user.pathOf(name));
    const text = original && textOf(original);
    return original && text ? keepInStep(original, home.append(name, text), text, secrets) : [];
  });
  return {
    paths,
    addresses: texts.flatMap((text) => text.match(MODEL_ADDRESS) ?? []).flatMap(urlsIn),
    close() {
      for (const stop of stops) stop();
    },
  };
}
