import type { Chat } from './chat/types.ts';
import type { DrivenAgent, DriverContext } from './drivers/driver.ts';
import type { HostPreset } from './preset.ts';

/** How a command can tell from its environment that a host started it. It is plain data, which the build copies. */
export interface Marks {
  /** The name to show, if it is not the host's own. Hosts with the same marks cannot be told apart. */
  name?: string;
  /** One of these must hold: each variable of `set` has a value, and none of `unset` has. */
  anyOf: { set: string[]; unset?: string[] }[];
  /** The variable that holds the id of the conversation. */
  thread?: string;
}

/**
 * All that loopx knows of an agent host. Each file in `hosts/` exports one as its default, or a list where a product
 * comes in several forms. The build finds those files, so nothing else lists them.
 */
export interface Host {
  /** What `--host-surface` and `host install` take. */
  id: string;
  name: string;
  tested: { against: 'real' | 'stand-in'; detail: string };
  /** The program on PATH, and the versions that have what we use: from `oldest`, and under `below`. */
  program?: { command: string; oldest?: string; below?: string; install?: string };
  marks?: Marks;
  /** How its messages about a usage limit begin, besides the common ones in `turn/limit.ts`. Case is ignored. */
  limitMessages?: RegExp[];
  /** How `--with` starts its `program`. Where hosts share a preset, its turns are recorded as the first one's. */
  preset?: HostPreset;
  chat?: Chat;
  /** Reaches the host through its own interface, for an agent that joined on it. If this gives none, the preset serves. */
  driver?(context: DriverContext): DrivenAgent | undefined;
}
