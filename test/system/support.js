import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { runCommand } from '../../src/system/process.ts';

/** A folder that is removed when the test ends. */
export function scratch() {
  const folder = mkdtempSync(join(tmpdir(), 'loopx-system-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** Runs a command in a scratch folder, and returns how it ended with the text of its log. */
export async function run(command, { cwd = scratch(), env, ...launch } = {}) {
  const log = join(cwd, 'log');
  const exit = await runCommand({
    run: command,
    cwd,
    env: { PATH: process.env.PATH, ...env },
    log,
    timeoutMs: 120_000,
    ...launch,
  });
  return { ...exit, log: readFileSync(log, 'utf8') };
}
