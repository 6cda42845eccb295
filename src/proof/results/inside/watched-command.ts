// biome-ignore lint/style/noRestrictedImports: this runs inside a check, which the Launcher has started
import { spawnSync } from 'node:child_process';

/** A command that runs tests, and the reader of its standard output, which also prints what a person should see. */
export interface WatchedCommand {
  command: string[];
  onLine(line: string): void;
  /** There is no code if a signal ended it. */
  onExit(code: number | null): void;
}

/** The lines that a quick question to a tool gives. If it fails there are none, and the tests will show why. */
export const linesFrom = (program: string, args: string[]) =>
  (spawnSync(program, args, { encoding: 'utf8' }).stdout ?? '').split('\n').filter(Boolean);
