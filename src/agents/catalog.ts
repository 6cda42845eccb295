/** Finds hosts and presets. This loads every descriptor, so what each command needs at its start is in `runtime.ts`. */
import { parse } from 'node:path';
import { invalid } from '../core/errors.ts';
import { clip } from '../core/text.ts';
import type { Launcher } from '../exec/launcher.ts';
import HOSTS from '../generated/hosts.ts';
import type { Env } from '../system/env.ts';
import { isOnPath } from '../system/programs.ts';
import type { Chat } from './chat/types.ts';
import type { Host } from './host.ts';
import type { Preset } from './preset.ts';
import { programProblem } from './program.ts';
import { parseShell } from './turn/shell.ts';

export { HOSTS };

export const PRESETS: readonly Preset[] = HOSTS.flatMap(({ id, program, preset }) =>
  preset && program && HOSTS.find((host) => host.preset === preset)?.id === id
    ? { ...preset, surface: id, program: program.command }
    : [],
);

/** The host with this surface id, in any letter case. */
export function hostOf(typed: string): Host {
  const id = typed.trim().toLowerCase();
  const host = HOSTS.find((each) => each.id === (id === 'other-agent' ? 'shell' : id));
  if (host) return host;
  const known = HOSTS.map((each) => each.id).join(', ');
  throw invalid(
    'unknown_host',
    `There is no host ${JSON.stringify(typed)}. The hosts are ${known}.`,
    'loopx host list',
  );
}

/** A host's chat. For a host that has none, this says what can be done without one. */
export const chatOf = ({ chat, preset }: Host): Chat =>
  chat ?? {
    entry: `loopx run --with ${preset?.name}`,
    keptGoingBy: 'loopx run',
    abilities: { wake: false, push: false, read_back: true },
    parts: () => ({
      base: { pieces: [], notes: [`There are no files to install. Run: loopx run --with ${preset?.name}`] },
    }),
  };

/** A preset's command for a user's own script. With no runner to publish its work, the agent has to push. */
export const headlessCommand = ({ preset }: Host) =>
  preset?.command({ checks: [], allow: ['git push'], writableFolders: [] });

/** The preset with this name, or with this surface id, in any letter case. */
export function presetOf(typed: string): Preset {
  const wanted = typed.trim().toLowerCase();
  const preset = PRESETS.find(({ name, surface }) => wanted === name || wanted === surface);
  if (preset) return preset;
  const known = PRESETS.map(({ name }) => name).join(', ');
  throw invalid(
    'unknown_preset',
    `There is no agent preset ${JSON.stringify(clip(typed, 60))}. The presets are ${known}. For another agent, give its command after --.`,
    'loopx host list',
  );
}

/** The preset whose program a command starts, if that is all that the command does. */
export function presetRunBy(command: string | string[]): Preset | undefined {
  const commands = typeof command === 'string' ? parseShell(command) : [{ words: command }];
  const program = commands?.length === 1 ? commands[0]?.words[0] : undefined;
  return PRESETS.find((preset) => preset.program === parse(program ?? '').name);
}

/** The presets whose programs are on PATH. None is started. */
export const presetsOnPath = (env: Env) => PRESETS.filter(({ program }) => isOnPath(program, env));

/** Why a preset's program cannot be used here: `host_missing` or `host_version`. Nothing, when it can. */
export const presetProblem = (name: string, cwd: string, launcher: Launcher) =>
  programProblem(hostOf(presetOf(name).surface), cwd, launcher);
