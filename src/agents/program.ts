import { once } from 'node:events';
import { text } from 'node:stream/consumers';
// biome-ignore lint/style/noRestrictedImports: it asks the user's own host program
import spawn from 'cross-spawn';
import { invalid, type LoopxError } from '../core/errors.ts';
import type { Host } from './host.ts';

/** Runs a host's program to its end and returns what it printed. */
export async function output(
  [command = '', ...args]: string[],
  options: { cwd: string; env: NodeJS.ProcessEnv; signal?: AbortSignal },
): Promise<string> {
  const child = spawn(command, args, { ...options, stdio: ['ignore', 'pipe', 'pipe'] });
  const read = (stream: NodeJS.ReadableStream | null) => (stream ? text(stream) : '');
  const [[code], stdout, stderr] = await Promise.all([once(child, 'close'), read(child.stdout), read(child.stderr)]);
  if (code !== 0) throw new Error(`${command} exited with ${code}: ${(stderr || stdout).trim().slice(-300)}`);
  return stdout;
}

const isBefore = (a: string, b: string) => a.localeCompare(b, 'en', { numeric: true }) < 0;

/** Why this host's program cannot be used here: `host_missing` or `host_version`. Nothing, when it can. */
export async function programProblem(host: Host, cwd: string, env: NodeJS.ProcessEnv): Promise<LoopxError | undefined> {
  if (!host.program) return undefined;
  const { command, oldest, below, install } = host.program;
  const next = install ? [install] : [];
  let version: string | undefined;
  try {
    const printed = await output([command, '--version'], { cwd, env, signal: AbortSignal.timeout(30_000) });
    version = /\d+\.\d+\.\d+/.exec(printed)?.[0];
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    const cause = code === 'ENOENT' ? `there is no \`${command}\` on PATH` : message;
    return invalid('host_missing', `${host.name} cannot be started: ${cause}.`, ...next);
  }
  const has = `${host.name}: \`${command}\` is version ${version}`;
  if (version && oldest && isBefore(version, oldest)) {
    return invalid('host_version', `${has}, which is too old; loopx needs ${oldest} or later.`, ...next);
  }
  if (version && below && !isBefore(version, below)) {
    return invalid('host_version', `${has}, which is another host surface.`, 'loopx host list');
  }
  return undefined;
}
