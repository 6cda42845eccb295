// A project in which a real host runs against the scripted model.
import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync, symlinkSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { hostOf } from '../../../src/hosts/catalog.ts';
import { BIN } from '../../support/world.js';
import { startModel } from './model.js';
import { play } from './play.js';
import { sealed, start } from './programs.js';

const HOST_PATH = process.env.LOOPX_TEST_HOST_PATH;

/** Sets `id` up for `repo`, or skips the test where its program is absent. */
export async function stage({ skip }, repo, id) {
  const { command, install } = hostOf(id).program;
  const found =
    HOST_PATH && spawnSync('/bin/sh', ['-c', `command -v ${command}`], { env: { PATH: HOST_PATH } }).status === 0;
  if (!found) skip(`needs ${command} (${install}) and Node 22 or later in LOOPX_TEST_HOST_PATH`);
  const model = await startModel();
  // Codex refuses to put its sandbox helper under /tmp.
  const home = mkdtempSync('/var/tmp/loopx-home-');
  onTestFinished(() => {
    model.close();
    rmSync(home, { recursive: true, force: true, maxRetries: 5 });
  });
  mkdirSync(join(home, 'bin'));
  for (const name of ['loopx', 'git-loopx']) symlinkSync(BIN, join(home, 'bin', name));
  const path = [join(home, 'bin'), HOST_PATH, '/usr/bin', '/bin'].join(delimiter);
  const options = { cwd: repo.dir, env: sealed(command, { home, url: model.url, project: repo.dir, path }) };
  /** Runs a program to its end: `{ exit, out }`. */
  async function run([program, ...args], input = '') {
    const child = start(program, args, options, 'pipe');
    child.stdin.end(input);
    const [[exit], ...printed] = await Promise.all([once(child, 'close'), text(child.stdout), text(child.stderr)]);
    return { exit, out: printed.join('') };
  }
  /** The host with no terminal, given what a user would type. */
  const headless = (prompt, ...flags) => {
    const { argv, packet } = hostOf(id).headless;
    return packet === 'stdin' ? run([...argv, ...flags], prompt) : run([...argv, ...flags, prompt]);
  };
  return { model, options, run, headless, agent: play(model) };
}
