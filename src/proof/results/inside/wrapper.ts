/** Runs `go` or `cargo` in place of the check, records the tests in its output, and ends as it does. */

// biome-ignore lint/style/noRestrictedImports: this runs inside a check, which the Launcher has started
import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import { cargoTest } from './cargo.ts';
import { hideFromTests } from './environment.ts';
import { goTest } from './go.ts';
import type { WatchedCommand } from './watched-command.ts';

function run(program: string, args: string[], watched: WatchedCommand | undefined) {
  const [command = program, ...rest] = watched?.command ?? [program, ...args];
  const child = spawn(command, rest, { stdio: ['inherit', watched ? 'pipe' : 'inherit', 'inherit'] });
  if (watched && child.stdout) createInterface({ input: child.stdout, crlfDelay: Infinity }).on('line', watched.onLine);
  const signals = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
  for (const signal of signals) process.on(signal, () => child.kill(signal));
  // The reader of a pipe, such as `head`, may leave early.
  process.stdout.on('error', () => {});
  child.on('close', (code, signal) => {
    watched?.onExit(code);
    for (const each of signals) process.removeAllListeners(each);
    process.exitCode = code ?? 1;
    if (signal) process.kill(process.pid, signal);
  });
}

const [program = '', ...args] = process.argv.slice(2);
hideFromTests();
run(program, args, program === 'go' ? goTest(args) : cargoTest(args));
