import { spawn, spawnSync } from 'node:child_process';
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'rolldown';
import { onTestFinished, vi } from 'vitest';
import { runCommand } from '../../src/exec/process/run.ts';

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

/** A file's text, once it ends with a line break. */
export const written = (path) =>
  vi.waitUntil(() => existsSync(path) && /^.*\n$/s.exec(readFileSync(path, 'utf8'))?.[0], { timeout: 60_000 });

/** A process that has exited counts as gone even if nobody has collected it. */
export const isAlive = (pid) => /^\s*[^Z\s]/.test(spawnSync('ps', ['-o', 'stat=', '-p', String(Number(pid))]).stdout);

export const gone = (pid) => vi.waitUntil(() => !isAlive(pid), { timeout: 60_000, interval: 100 });

/** Writes a program that Node can run, in which `system` is one module, given by its path in src. Returns its path. */
export async function programUsing(module, source) {
  const folder = scratch();
  const input = fileURLToPath(new URL(`../../src/${module}.ts`, import.meta.url));
  await build({ input, platform: 'node', output: { file: join(folder, 'system.cjs'), format: 'cjs' } });
  writeFileSync(join(folder, 'main.cjs'), `const system = require('./system.cjs');\n${source}`);
  return join(folder, 'main.cjs');
}

/** Starts a program that is killed when the test ends. */
export function start(program, args, options) {
  const child = spawn(program, args, options);
  onTestFinished(() => child.kill('SIGKILL'));
  return child;
}

/** An environment with one stand-in program first on PATH. Its script finds its own folder in $HERE. */
export function standIn(name, script) {
  const HERE = scratch();
  writeFileSync(join(HERE, name), `#!/bin/sh\nPATH=/usr/bin:/bin\n${script}\n`, { mode: 0o755 });
  return { HERE, PATH: HERE };
}
