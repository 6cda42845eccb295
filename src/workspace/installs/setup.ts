import { timeoutOf } from '../../core/checks.ts';
import { LoopxError } from '../../core/errors.ts';
import type { Config } from '../../core/model.ts';
import { redacted } from '../../core/secrets.ts';
import { oneLine } from '../../core/text.ts';
import { failureLines } from '../../system/failure-lines.ts';
import { endsOf } from '../../system/log-file.ts';
import type { Checkout } from '../checkout.ts';

/** The commands of the config that make a tree ready for its checks, in their order. */
export const PREPARATIONS = ['setup', 'build'] as const;

export type Preparation = (typeof PREPARATIONS)[number];

export function commandOf(config: Config, name: Preparation) {
  const command = config[name];
  return typeof command === 'string' ? { run: command } : command;
}

/** Those that the config has. */
export const preparationsOf = (config: Config) =>
  PREPARATIONS.flatMap((name) => {
    const command = commandOf(config, name);
    return command ? { ...command, name } : [];
  });

export const setupOf = (config: Config) => commandOf(config, 'setup');

/** Runs `setup` or `build` in a tree that loopx has made. Throws with its output. */
export async function runPreparation({ config, launcher, signal, newLog }: Checkout, name: Preparation, top: string) {
  const command = commandOf(config, name);
  if (!command) return;
  const log = newLog(name);
  const launch = { run: command.run, cwd: top, log, timeoutMs: timeoutOf(command), signal };
  const { ok, how } = await launcher.run({ ...launch, role: name, keep: command.env });
  signal?.throwIfAborted();
  if (ok) return;
  throw new LoopxError(`${name}_failed`, `The ${name} command (${oneLine(redacted(command.run), 200)}) ${how}.`, {
    next: [`loopx run --${name} COMMAND`],
    facts: { log, output: endsOf(log) },
  });
}

export interface PreparationFailure {
  error: LoopxError;
  /** What failed, as part of a sentence. */
  summary: string;
  /** The lines of output that name the failure. */
  details: string;
  log: string;
}

/** How `setup` or `build` failed, if that is what this error says. */
export function preparationFailure(error: unknown): PreparationFailure | undefined {
  if (!(error instanceof LoopxError) || !PREPARATIONS.some((name) => error.code === `${name}_failed`)) return undefined;
  const log = String(error.facts.log);
  const summary = error.message.replace(/^The /, 'the ').replace(/\.$/, '');
  return { error, summary, details: failureLines(log), log };
}
