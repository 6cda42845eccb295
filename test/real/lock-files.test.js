// Two Todos each add a package to a workspace, and the real package manager makes the lock file again. Nothing is downloaded.
import { execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { calls, fresh, INTO, landed, planFile, run, scripted } from '../run/support.js';
import { program } from './installed.js';

const PROJECTS = {
  pnpm: {
    files: { 'package.json': '{ "private": true }', 'pnpm-workspace.yaml': 'packages: ["libs/*"]\n' },
    add: `echo "{ \\"name\\": \\"$work\\" }" > libs/$work/package.json`,
    lock: 'pnpm install --lockfile-only',
    check: 'pnpm install --frozen-lockfile',
    file: 'pnpm-lock.yaml',
  },
  uv: {
    files: { 'pyproject.toml': '[tool.uv.workspace]\nmembers = ["libs/*"]\n' },
    add: `printf '[project]\\nname = "%s"\\nversion = "1"\\nrequires-python = ">=3.8"\\n' $work > libs/$work/pyproject.toml`,
    lock: 'uv lock',
    check: 'uv lock --locked',
    file: 'uv.lock',
  },
  cargo: {
    files: { 'Cargo.toml': '[workspace]\nmembers = ["libs/*"]\nresolver = "2"\n' },
    add: `printf '[package]\\nname = "%s"\\nversion = "1.0.0"\\n[lib]\\npath = "Cargo.toml"\\n' $work > libs/$work/Cargo.toml`,
    lock: 'cargo generate-lockfile',
    check: 'cargo metadata --locked --format-version 1',
    file: 'Cargo.lock',
  },
};

test.each(Object.keys(PROJECTS))('a conflict in the lock file of %s costs no turn', async (tool) => {
  const { files, add, lock, check, file } = PROJECTS[tool];
  const { world, repo, code } = fresh({ files, config: { checks: { test: { run: check } } } });
  Object.assign(world.env, {
    PATH: [dirname(program(tool)), world.env.PATH].join(delimiter),
    RUSTUP_HOME: process.env.RUSTUP_HOME ?? join(homedir(), '.rustup'),
    CARGO_NET_OFFLINE: 'true',
    UV_OFFLINE: '1',
    npm_config_offline: 'true',
    npm_config_update_notifier: 'false',
  });
  const addPackage = `mkdir -p libs/$work; ${add}; ${lock}`;
  execFileSync('sh', ['-ec', addPackage], { cwd: repo.dir, env: { ...repo.env, work: 'first' }, stdio: 'pipe' });
  repo.push({ '.gitignore': 'node_modules/\n' });
  const step = `${addPackage}; await '[ $(wc -l < "$HOME/calls") -ge 2 ]'`;

  await run(repo, {
    plan: planFile(repo, ['one', 'other']),
    command: scripted(world, { one: step, other: step }),
    jobs: 2,
  });

  expect([calls(world).toSorted(), landed(code).toSorted()]).toEqual([
    ['one', 'other'],
    ['one', 'other'],
  ]);
  expect(code.git('show', `${INTO}:${file}`)).toMatch(/first[^<]*\bone\b[^<]*\bother\b/);
  // The tool ran for the merge, so git alone had found a conflict.
  expect(readdirSync(join(world.root, '.cache'), { recursive: true }).join('\n')).toContain('lock-file.log');
});
