import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { onTestFinished } from 'vitest';
import { HOSTS } from '../../src/agents/catalog.ts';

const SCRIPT = fileURLToPath(new URL('stand-in.cjs', import.meta.url));
const NAMES = ['agent', ...HOSTS.flatMap(({ program }) => program?.command ?? [])];

/** A folder for PATH with a stand-in for every host's program, and a record of what they were asked. */
export function standIns(settings = {}) {
  const dir = mkdtempSync(join(tmpdir(), 'loopx-stand-in-'));
  onTestFinished(() => rmSync(dir, { recursive: true }));
  for (const name of NAMES) {
    const command = `"${process.execPath}" "${SCRIPT}" ${name}`;
    writeFileSync(join(dir, name), `#!/bin/sh\nexec ${command} "$@"\n`, { mode: 0o755 });
    writeFileSync(join(dir, `${name}.cmd`), `@${command} %*\r\n`);
  }
  const lines = (file) =>
    existsSync(join(dir, file)) ? readFileSync(join(dir, file), 'utf8').trim().split('\n').map(JSON.parse) : [];
  const set = (next) => writeFileSync(join(dir, 'settings.json'), JSON.stringify(next));
  set(settings);
  return {
    dir,
    env: { PATH: dir + delimiter + process.env.PATH, STAND_IN: dir },
    set,
    /** What the model does on each call: JavaScript, run in the work tree. */
    act: (code) => writeFileSync(join(dir, 'act.cjs'), code),
    calls: () => lines('calls'),
    requests: () => lines('requests'),
  };
}
