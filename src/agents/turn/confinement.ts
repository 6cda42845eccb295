/** What an agent's command needs of the sandbox, as far as its words and its script show. */

import { existsSync, realpathSync, statSync } from 'node:fs';
import { basename, isAbsolute } from 'node:path';
import { unique } from '../../core/model.ts';
import type { Purpose } from '../../exec/policy.ts';
import type { Env } from '../../system/env.ts';
import { findOnPath } from '../../system/programs.ts';
import { readRegularFile } from '../../system/user-file.ts';
import { PRESETS, presetOf, presetRunBy } from '../catalog.ts';
import { keysOfUnknownProgram, namesIn, withoutCloudKeys } from '../model-keys.ts';
import type { Preset } from '../preset.ts';
import { parseShell } from './shell.ts';
import type { AgentSpec } from './types.ts';

const LONGEST_SCRIPT = 2 ** 20;

export type Confined = Required<Pick<Purpose, 'hosts' | 'isModelKnown' | 'hasOwnSandbox' | 'programs'>> &
  Pick<Purpose, 'model' | 'keys'>;

function wordsOf(command: string | string[]): string[] {
  if (typeof command !== 'string') return command;
  return parseShell(command)?.flatMap(({ words }) => words) ?? command.split(/[\s;|&()<>'"`]+/);
}

/** Any word may come here, such as a long prompt that starts with a slash. */
const isFile = (path: string) => existsSync(path) && statSync(path).isFile();

/** Nothing for a file that is no short text. */
function scriptAt(path: string): string {
  try {
    return readRegularFile(realpathSync(path), path, LONGEST_SCRIPT);
  } catch {
    return '';
  }
}

/** Whether a text starts the host, by its program or by its adapter for ACP. */
const starts = (text: string, { program, adapter }: Preset) =>
  new RegExp(`(^|[\\s;|&('"\`/])(${[program, adapter ?? []].flat().join('|')})($|[\\s;|&)'"\`@])`).test(text);

export function confinementOf(spec: AgentSpec, env: Env): Confined {
  if ('preset' in spec) {
    const { needs, keyVariables } = presetOf(spec.preset);
    const keys = withoutCloudKeys(keyVariables);
    return { hosts: [needs], model: spec.model, keys, isModelKnown: true, hasOwnSandbox: false, programs: [] };
  }
  const command = 'acp' in spec ? spec.acp : 'run' in spec ? spec.run : spec.argv;
  const words = wordsOf(command);
  const paths = words.map((word) =>
    word.replace(/^--[\w-]+=/, '').replace(/^(~|\$HOME|\$\{HOME\})(?=\/)/, env.HOME ?? ''),
  );
  const onPath = findOnPath(words[0] ?? '', env) ?? [];
  const programs = unique([onPath, paths].flat()).filter((path) => isAbsolute(path) && isFile(path));
  const direct = presetRunBy(command);
  // Only a script of the user's own is read. A host's program names other hosts for its own reasons.
  const isKnown = (path: string) => PRESETS.some((preset) => starts(basename(path), preset));
  const text = [...words, ...programs.filter((path) => !isKnown(path)).map(scriptAt)].join('\n');
  const started = direct ? [direct] : PRESETS.filter((preset) => starts(text, preset));
  // A file of the project may have a host's name.
  const isInstalled = words[0] === direct?.program || isAbsolute(words[0] ?? '');
  const isModelKnown = 'acp' in spec && started.length > 0;
  return {
    hosts: unique(started.map(({ needs }) => needs)),
    model: words.join(' '),
    keys: [
      // A variable that the command itself names is passed on purpose.
      ...namesIn([command].flat().join(' ')),
      ...withoutCloudKeys(started.flatMap(({ keyVariables }) => keyVariables)),
      ...(direct || isModelKnown ? [] : keysOfUnknownProgram(words)),
    ],
    isModelKnown,
    hasOwnSandbox: !('acp' in spec) && isInstalled && !!direct?.startsOwnSandbox?.(words),
    programs,
  };
}
