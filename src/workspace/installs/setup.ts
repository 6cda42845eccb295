import { timeoutOf } from '../../core/checks.ts';
import { LoopxError } from '../../core/errors.ts';
import type { Config } from '../../core/model.ts';
import { redacted } from '../../core/secrets.ts';
import { oneLine } from '../../core/text.ts';
import { tailOf } from '../../system/log-file.ts';
import type { Checkout } from '../checkout.ts';

export const setupOf = ({ setup }: Config) => (typeof setup === 'string' ? { run: setup } : setup);

/** Runs the config's `setup`, such as `npm ci`, in a work tree that loopx has made. Throws with its output. */
export async function runSetup({ config, launcher, signal, newLog }: Checkout, workTree: string, logTitle: string) {
  const setup = setupOf(config);
  if (!setup) return;
  const log = newLog(logTitle);
  const launch = { run: setup.run, cwd: workTree, log, timeoutMs: timeoutOf(setup), signal };
  const { ok, how } = await launcher.run({ ...launch, role: 'setup', keep: setup.env });
  signal?.throwIfAborted();
  if (ok) return;
  throw new LoopxError('setup_failed', `The setup command (${oneLine(redacted(setup.run), 200)}) ${how}.`, {
    next: ['loopx run --setup COMMAND'],
    facts: { log, output: tailOf(log, 30) },
  });
}
