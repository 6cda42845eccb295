/** How the set-up of a forge changes the config file. */

import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { editsForFlags } from '../../app/config/flags.ts';
import { CONFIG_PATH } from '../../app/config/loaded.ts';
import { parseConfig } from '../../app/config/parse.ts';
import { withYamlValues } from '../../app/input/yaml-edit.ts';
import type { Session } from '../../app/session/session.ts';
import { invalid, refused } from '../../core/errors.ts';
import type { ForgeName } from '../../core/forge.ts';
import type { Config } from '../../core/model.ts';
import { credentialIn } from '../../core/secrets.ts';
import { readUserFile } from '../../system/user-file.ts';
import { usageError } from './input.ts';

export interface ConfigFlags {
  /** Presets of agents. */
  with?: string[];
  test?: string;
  setup?: string;
  budget_usd?: number;
}

export function requireWorkTree({ repo: { top } }: Session): string {
  if (top) return top;
  throw invalid('no_work_tree', 'Set-up writes files, so it needs a work tree.', 'git worktree add DIR');
}

/** The config with the flags, and with `more` values by path, applied. `text` is set where they change it. */
export async function editedConfig(
  session: Session,
  input: ConfigFlags,
  forge: ForgeName,
  more: [path: string[], value: unknown][] = [],
): Promise<{ config: Config; text?: string }> {
  const { config } = session;
  const { budget_usd = config.budget_usd } = input;
  if (budget_usd !== undefined && !(budget_usd > 0)) throw usageError(forge, '--budget must be more than 0.');
  const changes = editsForFlags(input, config);
  if (budget_usd !== config.budget_usd) changes.push([['budget_usd'], budget_usd]);
  changes.push(...more);
  if (changes.length === 0) return { config };
  const kind = credentialIn(JSON.stringify([input.test, input.setup]));
  if (kind)
    throw refused(
      'credential_refused',
      `A command seems to hold ${kind}. Name a variable under "env" in ${CONFIG_PATH}.`,
    );
  const file = join(requireWorkTree(session), CONFIG_PATH);
  const text = withYamlValues(existsSync(file) ? readUserFile(file, CONFIG_PATH) : '', changes);
  return { config: parseConfig(text).config, text };
}

export function writeConfig(session: Session, text: string) {
  const file = join(requireWorkTree(session), CONFIG_PATH);
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, text);
}
