// A project in which a real host runs against the scripted model.
import { execFile, spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, symlinkSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { onTestFinished } from 'vitest';
import { hostOf } from '../../../src/hosts/catalog.ts';
import { BIN } from '../../support/world.js';
import { startModel } from './model.js';
import { play } from './play.js';
import { sealed } from './programs.js';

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
  const run = ([program, ...args], input = '') =>
    new Promise((resolve) => {
      const child = execFile(program, args, options, (error, out, err) =>
        resolve({ exit: error?.code ?? 0, out: out + err }),
      );
      onTestFinished(() => void child.kill());
      child.stdin.end(input);
    });
  /** The host with no terminal, given what a user would type. */
  const headless = (prompt, ...flags) => {
    const { argv, packet } = hostOf(id).headless;
    return packet === 'stdin' ? run([...argv, ...flags], prompt) : run([...argv, ...flags, prompt]);
  };
  return { model, options, run, headless, agent: play(model) };
}
