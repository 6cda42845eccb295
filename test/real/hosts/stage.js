// A project in which a real host runs against the scripted model.
import { once } from 'node:events';
import { cpSync, mkdirSync, mkdtempSync, rmSync, symlinkSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { headlessCommand, hostOf } from '../../../src/agents/catalog.ts';
import { BIN } from '../../support/world.js';
import { program as installed, SEALED_PATH } from '../installed.js';
import { startModel } from './model.js';
import { play } from './play.js';
import { sealed } from './programs.js';
import { start } from './start.js';

/** Copies the built package into `home`, and returns the copy's executable. */
function copyPackage(home) {
  const copy = join(home, 'git-loopx');
  for (const part of ['package.json', 'bin', 'dist', 'schemas'])
    cpSync(join(BIN, '../..', part), join(copy, part), { recursive: true });
  return join(copy, 'bin/loopx.cjs');
}

/**
 * A scripted model, and the whole environment in which one or several `programs` talk to it: `{ model, env, home }`. The person has
 * trusted the folder `project`. The test fails where a program, or the ACP `adapter` for it, is absent.
 */
export async function realHost(programs, { project = '/nowhere', adapter } = {}) {
  const names = [programs].flat();
  for (const name of adapter ? [adapter] : names) installed(name);
  const model = await startModel();
  // Codex refuses to put its sandbox helper under /tmp.
  const home = mkdtempSync('/var/tmp/loopx-home-');
  onTestFinished(() => {
    model.close();
    rmSync(home, { recursive: true, force: true, maxRetries: 5 });
  });
  mkdirSync(join(home, 'bin'));
  // DeepSeek Harness gives its shell an empty /tmp, and this checkout may lie there.
  const executable = names.includes('dsh') ? copyPackage(home) : BIN;
  for (const name of ['loopx', 'git-loopx']) symlinkSync(executable, join(home, 'bin', name));
  const path = join(home, 'bin') + delimiter + SEALED_PATH;
  const envs = names.map((name) => sealed(name, { home, url: model.url, project, path }));
  return { model, home, env: Object.assign({}, ...envs) };
}

/** Sets the host `id` up for `repo`. */
export async function stage(repo, id) {
  const { model, env } = await realHost(hostOf(id).program.command, { project: repo.dir });
  const options = { cwd: repo.dir, env };
  /** Runs a program to its end: `{ exit, out }`. */
  async function run([program, ...args], input = '') {
    const child = start(program, args, options, 'pipe');
    child.stdin.end(input);
    const [[exit], ...printed] = await Promise.all([once(child, 'close'), text(child.stdout), text(child.stderr)]);
    return { exit, out: printed.join('') };
  }
  /** The host with no terminal, given what a user would type. */
  const headless = (prompt, ...flags) => {
    const { argv, packet } = headlessCommand(hostOf(id));
    return packet === 'stdin' ? run([...argv, ...flags], prompt) : run([...argv, ...flags, prompt]);
  };
  return { model, options, run, headless, agent: play(model) };
}
