import { mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { onTestFinished } from 'vitest';
import { Launcher } from '../../../src/exec/launcher.ts';

/** A turn in a scratch folder, which is also first on its PATH. `programs` are stand-ins there, as JavaScript. */
export function scratchTurn(programs = {}, more = {}) {
  const cwd = realpathSync(mkdtempSync(join(tmpdir(), 'loopx-agent-')));
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  for (const [name, code] of Object.entries(programs)) {
    writeFileSync(join(cwd, name), `#!${process.execPath}\n${code}`, { mode: 0o755 });
  }
  const progress = [];
  return {
    ...{ prompt: 'Do it.', cwd, log: join(cwd, 'log'), timeoutMs: 100_000, checks: [], allow: [], writableFolders: [] },
    ...{ progress, onProgress: (each) => progress.push(each), ...more },
    launcher: new Launcher({
      env: { PATH: [cwd, '/usr/bin', '/bin'].join(delimiter), ...more.env },
      withhold: more.withhold,
    }),
  };
}
