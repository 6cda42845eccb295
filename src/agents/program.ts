import { invalid, type LoopxError } from '../core/errors.ts';
import type { Launch, Launcher } from '../exec/launcher.ts';
import type { Host } from './host.ts';

/** How long a program may take to answer a simple question. */
export const ANSWER_MS = 30_000;

/** Runs a program to its end, and gives its standard output. If it failed, `failure` says how. */
export async function outputOf(launcher: Launcher, launch: Launch & { run: string[] }) {
  const printed = { stdout: '', stderr: '' };
  const { ok, how, unstarted } = await launcher.run({
    ...launch,
    onLine(line, stream) {
      printed[stream] += `${line}\n`;
    },
  });
  const said = (printed.stderr || printed.stdout).trim().slice(-300);
  const failure = ok ? undefined : `${launch.run[0]} ${how}${said && `: ${said}`}`;
  return { text: printed.stdout, failure, isMissing: !!unstarted && how.includes('ENOENT') };
}

const isBefore = (a: string, b: string) => a.localeCompare(b, 'en', { numeric: true }) < 0;

/** Why this host's program cannot be used here: `host_missing` or `host_version`. Nothing, when it can. */
export async function programProblem(host: Host, cwd: string, launcher: Launcher): Promise<LoopxError | undefined> {
  if (!host.program) return undefined;
  const { command, oldest, below, install } = host.program;
  const next = install ? [install] : [];
  const run = [command, '--version'];
  const { text, failure, isMissing } = await outputOf(launcher, { role: 'agent', run, cwd, timeoutMs: ANSWER_MS });
  if (failure) {
    const cause = isMissing ? `there is no \`${command}\` on PATH` : failure;
    return invalid('host_missing', `${host.name} cannot be started: ${cause}.`, ...next);
  }
  const version = /\d+\.\d+\.\d+/.exec(text)?.[0];
  const has = `${host.name}: \`${command}\` is version ${version}`;
  if (version && oldest && isBefore(version, oldest)) {
    return invalid('host_version', `${has}, which is too old; loopx needs ${oldest} or later.`, ...next);
  }
  if (version && below && !isBefore(version, below)) {
    return invalid('host_version', `${has}, which is another host surface.`, 'loopx host list');
  }
  return undefined;
}
