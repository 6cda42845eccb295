// Real repositories in a scratch folder, with an environment that holds none of this machine's settings.
import { execFileSync, spawn } from 'node:child_process';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { onTestFinished } from 'vitest';
import { main } from '../../src/cli/main.ts';
import { open } from '../../src/index.ts';
import { keepPrepared, restorePrepared } from './prepared.js';

export const BIN = fileURLToPath(new URL('../../bin/loopx.cjs', import.meta.url));

/**
 * LOOPX_TEST_GITCONFIG lists files of further git settings, such as test/faults/hostile.gitconfig, the way PATH does.
 * They apply to loopx and to all that it starts, and not to the git commands with which a test sets up and looks.
 */
const EXTRA_GITCONFIG = (process.env.LOOPX_TEST_GITCONFIG?.split(delimiter) ?? [])
  .map((file) => `[include]\npath = ${JSON.stringify(resolve(file))}\n`)
  .join('');

/** The repositories keep their refs in a reftable, so a test cannot reach a ref as a file. */
export const REFTABLE = process.env.GIT_DEFAULT_REF_FORMAT === 'reftable';

/** A check that passes while the file `broken` is absent. */
export const CONFIG = `checks:\n  test: { run: 'node -e "process.exit(+fs.existsSync(\\"broken\\"))"' }\n`;

export const EXAMPLE = `goal:
  id: ship
  objective: Add --format json and keep the default output as it is.
  acceptance:
    - { text: Schema tests pass, check: test }
todos:
  - { id: a, title: Implement formatter }
  - { id: b, title: Add schema tests, depends_on: [a], checks: [test] }
  - { id: c, title: Obtain field-name decision }
  - { id: d, title: Release, defer_until: "todo_done:c" }
gates:
  - id: g
    question: What should the error field be called?
    options: [error_code, code]
    scope: response.error_code
    blocks: [c]
`;

/** A string is split at spaces, except within double quotes. Arrays are taken as they are. */
const words = (args) =>
  args.flatMap((arg) =>
    Array.isArray(arg) ? arg : (arg.match(/"[^"]*"|\S+/g) ?? []).map((word) => word.replace(/^"|"$/g, '')),
  );

export class Clone {
  constructor(world, dir, env = {}) {
    Object.assign(this, { world, dir, own: env });
  }

  get env() {
    return { ...this.world.env, ...this.own };
  }

  /** The same folder with more environment. */
  with(env) {
    return new Clone(this.world, this.dir, { ...this.own, ...env });
  }

  git(...args) {
    return execFileSync('git', words(args), {
      cwd: this.dir,
      env: { ...this.env, GIT_CONFIG_NOSYSTEM: '1' },
      encoding: 'utf8',
      stdio: 'pipe',
    }).trimEnd();
  }

  write(files) {
    for (const [name, text] of Object.entries(files)) {
      const file = join(this.dir, name);
      mkdirSync(dirname(file), { recursive: true });
      if (text === null) rmSync(file);
      else writeFileSync(file, text);
    }
    return this;
  }

  commit(files, message = 'Change') {
    this.write(files).git('add -A');
    this.git('commit -q --allow-empty -m', [message]);
    return this.git('rev-parse HEAD');
  }

  push(files, message) {
    const commit = this.commit(files, message);
    this.git('push -q -u origin HEAD');
    return commit;
  }

  /** The command line, in this process: `{ exit, out, err }`. */
  async text(...args) {
    const result = { out: '', err: '' };
    const take = (stream) => (text) => {
      result[stream] += text;
    };
    result.exit = await main(words(args), {
      cwd: this.dir,
      env: this.env,
      out: take('out'),
      err: take('err'),
      terminal: false,
    });
    return result;
  }

  /** The JSON answer, with `exit` added. */
  async run(...args) {
    const { exit, out } = await this.text('--json', ...args);
    return { exit, ...JSON.parse(out) };
  }

  /** The JSON answer of a command that must succeed. */
  async ok(...args) {
    const result = await this.run(...args);
    if (result.exit !== 0) throw new Error(`loopx ${words(args).join(' ')}: ${JSON.stringify(result.error ?? result)}`);
    return result;
  }

  /** The built command as a process of its own. `done` gives `{ exit, out, err }`. */
  spawn(args, { input, ...options } = {}) {
    const child = spawn(process.execPath, [BIN, ...words([args])], { cwd: this.dir, env: this.env, ...options });
    const result = { out: '', err: '' };
    for (const [stream, key] of [
      [child.stdout, 'out'],
      [child.stderr, 'err'],
    ]) {
      stream.on('data', (chunk) => {
        result[key] += chunk;
      });
    }
    child.stdin.end(input);
    return Object.assign(child, {
      done: new Promise((resolve) => child.on('close', (exit) => resolve({ ...result, exit }))),
    });
  }

  session(options) {
    return open({ cwd: this.dir, env: this.env, ...options });
  }

  /** Writes a plan outside the work tree, and returns its path as one word. */
  plan(text) {
    const file = join(this.world.root, 'plan.yaml');
    writeFileSync(file, typeof text === 'string' || Buffer.isBuffer(text) ? text : JSON.stringify(text));
    return [file];
  }

  /** Registers a lane, and returns this folder acting as it. */
  async lane(id, ...args) {
    await this.ok(`start-goal --host-surface shell --new-peer --agent-id ${id}`, ...args);
    return this.with({ LOOPX_AGENT_ID: id });
  }

  /** One whole turn, which writes `files` and offers its Todo as done. */
  async turn(files = {}, flags = '--done') {
    await this.ok('turn start');
    return this.write(files).run('turn finish --summary "Did the work"', flags);
  }

  async states() {
    return Object.fromEntries((await this.ok('todo list --all')).todos.map(({ id, state }) => [id, state]));
  }
}

export class World {
  constructor() {
    this.root = realpathSync(mkdtempSync(join(tmpdir(), 'loopx-test-')));
    const { PATH, SystemRoot, ComSpec, PATHEXT, GIT_DEFAULT_REF_FORMAT } = process.env;
    this.env = {
      PATH,
      SystemRoot,
      ComSpec,
      PATHEXT,
      HOME: this.root,
      ...(EXTRA_GITCONFIG ? { GIT_CONFIG_SYSTEM: join(this.root, '.gitconfig-system') } : { GIT_CONFIG_NOSYSTEM: '1' }),
      ...(GIT_DEFAULT_REF_FORMAT && { GIT_DEFAULT_REF_FORMAT }),
      // Scripted agents leave notes in this folder for their tests. Those of the sandbox turn it on.
      LOOPX_SANDBOX: 'off',
      GIT_CEILING_DIRECTORIES: this.root,
      // A new repository gets an empty hooks folder, in place of git's sample files.
      GIT_TEMPLATE_DIR: join(this.root, '.git-template'),
      // Git's own switch for tests: it does not wait for the disk.
      GIT_TEST_FSYNC: '0',
    };
    for (const name of ['hooks', 'info']) mkdirSync(join(this.env.GIT_TEMPLATE_DIR, name), { recursive: true });
    // Newer git would leave its upkeep running, and remove its lock file while a test copies the repository.
    writeFileSync(
      join(this.root, '.gitconfig'),
      `[user]\nname = maintainer\nemail = maintainer@example.com\n[init]\ndefaultBranch = main\n[maintenance]\nautoDetach = false\n[receive]\nautogc = false\n`,
    );
    if (EXTRA_GITCONFIG) writeFileSync(this.env.GIT_CONFIG_SYSTEM, EXTRA_GITCONFIG);
    this.home = new Clone(this, this.root);
    this.remote = new Clone(this, join(this.root, 'remote.git'));
    this.count = 0;
  }

  at(name) {
    return new Clone(this, join(this.root, name));
  }

  /** A repository with no remote. */
  repo(name = `repo-${++this.count}`, ...flags) {
    this.home.git('init -q', ...flags, [name]);
    return this.at(name);
  }

  clone(...flags) {
    const name = `clone-${++this.count}`;
    this.home.git('clone -q --no-local', ...flags, ['remote.git', name]);
    return this.at(name);
  }

  /** Sets the clock of every command. */
  setTime(time) {
    this.env.LOOPX_NOW = new Date(time).toISOString();
  }

  advance({ hours = 0, minutes = 0 }) {
    this.setTime(Date.parse(this.env.LOOPX_NOW ?? new Date().toISOString()) + (hours * 60 + minutes) * 60_000);
  }

  /** Commits files to the remote's state branch without loopx. */
  byHand(edit) {
    const clone = this.clone('-b loopx/state');
    return clone.push(typeof edit === 'function' ? edit(clone) : edit, 'Edit by hand');
  }

  remove() {
    // Git may still be packing in the background, and a retry within one call does not list the folder again.
    for (let tries = 20; ; tries--) {
      try {
        return rmSync(this.root, { recursive: true, force: true, maxRetries: 2 });
      } catch (error) {
        if (tries === 0) throw error;
      }
    }
  }
}

/** A scratch folder that is removed when the test ends. */
export function world() {
  const made = new World();
  onTestFinished(() => made.remove());
  return made;
}

/** A repository with one commit and a state branch, and the plan applied. With `remote`, it is a clone of a bare one. */
export async function project({ plan = EXAMPLE, remote = false, files = { '.loopx/config.yaml': CONFIG } } = {}) {
  const made = world();
  const key = JSON.stringify([plan, remote, files]);
  if (restorePrepared(key, made.root)) {
    made.count = 1;
    return { world: made, repo: made.at(remote ? 'clone-1' : 'repo-1') };
  }
  if (remote) made.home.git('init -q --bare remote.git');
  const repo = remote ? made.clone() : made.repo();
  repo[remote ? 'push' : 'commit']({ 'README.md': 'A project\n', ...files }, 'Start');
  await repo.ok('init');
  if (plan) await repo.ok('goal apply', repo.plan(plan));
  keepPrepared(key, made.root);
  return { world: made, repo };
}
