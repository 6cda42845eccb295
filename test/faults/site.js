// Real processes on real repositories, in plain JavaScript: the tests, the soak run and the benchmark share this.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';

export const BIN = fileURLToPath(new URL('../../bin/loopx.cjs', import.meta.url));

/** A scratch folder with one Goal in the repository `first`, whose state is local or on `remote.git`. */
export class Site {
  /** Runs `work` on a new site, and removes it afterwards. */
  static async with({ remote }, work) {
    const site = new Site();
    try {
      site.git('.', 'init', '-q', ...(remote ? ['--bare', 'remote.git'] : ['first']));
      if (remote) {
        site.clone('first');
        site.git('first', 'commit', '-q', '--allow-empty', '-m', 'Start');
        site.git('first', 'push', '-q', 'origin', 'HEAD');
      }
      writeFileSync(site.path('plan.yaml'), 'goal: { id: ship, objective: Ship it }\n');
      await site.ok('first', 'init');
      await site.ok('first', 'goal', 'apply', site.path('plan.yaml'));
      return await work(site);
    } finally {
      rmSync(site.root, { recursive: true, force: true, maxRetries: 10 });
    }
  }

  constructor() {
    this.root = realpathSync(mkdtempSync(join(tmpdir(), 'loopx-faults-')));
    const { PATH, SystemRoot, ComSpec, PATHEXT } = process.env;
    this.env = { PATH, SystemRoot, ComSpec, PATHEXT, HOME: this.root, GIT_CONFIG_NOSYSTEM: '1' };
    // The soak and the benchmark wait for the disk, as users do.
    if (process.env.VITEST) this.env.GIT_TEST_FSYNC = '0';
    writeFileSync(this.path('.gitconfig'), '[user]\nname = maintainer\nemail = maintainer@example.com\n');
  }

  path(...parts) {
    return join(this.root, ...parts);
  }

  git(place, ...args) {
    const options = { cwd: this.path(place), env: this.env, encoding: 'utf8', stdio: 'pipe', maxBuffer: 2 ** 28 };
    return execFileSync('git', args, options).trimEnd();
  }

  clone(name) {
    this.git('.', 'clone', '-q', '--no-local', 'remote.git', name);
    return name;
  }

  /** Starts the built command. `answer` is its JSON, or nothing if it died before it had printed all of it. */
  start(place, args, options) {
    const stdio = ['ignore', 'pipe', 'inherit'];
    const child = spawn(process.execPath, [BIN, '--json', ...args], {
      cwd: this.path(place),
      env: this.env,
      stdio,
      ...options,
    });
    const answer = Promise.all([text(child.stdout), once(child, 'close')]).then(([out]) =>
      out.endsWith('\n') ? JSON.parse(out) : undefined,
    );
    return { child, answer };
  }

  async ok(place, ...args) {
    const answer = await this.start(place, args).answer;
    if (!answer?.ok) throw new Error(`loopx ${args.join(' ')}: ${JSON.stringify(answer?.error)}`);
    return answer;
  }

  /** Waits until the packing that a write started in the background has ended. */
  async packed(place) {
    for (let waited = 0; existsSync(this.path(place, '.git', 'loopx', 'packing')); waited += 50) {
      if (waited > 60_000) throw new Error('packing failed, or did not end within a minute');
      await sleep(50);
    }
  }

  /** Git's own count of the objects: `count` loose ones, `packs`, and `size` and `size-pack` in KB. */
  objects(place) {
    const lines = this.git(place, 'count-objects', '-v').split('\n');
    return Object.fromEntries(lines.map((line) => line.split(': ')).map(([key, value]) => [key, Number(value)]));
  }
}
