import { spawn, spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { failure, justBefore, small, tip, titles } from '../store/support.js';
import { BIN, REFTABLE } from '../support/world.js';

const UNSHARE = ['--user', '--map-root-user', '--mount'];
const canMount = spawnSync('unshare', [...UNSHARE, 'mount', '-t', 'tmpfs', 'tmpfs', '.']).status === 0;
const NO_MOUNTS = 'this system gives no private mount namespace';

/** A shell with mounts of its own, in which `.git` is on a disk of 2 MB. File modes would not stop root; mounts do. */
async function onSmallDisk(repo) {
  const shell = spawn('unshare', [...UNSHARE, 'sh'], {
    cwd: repo.dir,
    env: { ...repo.env, BIN, NODE: process.execPath },
  });
  onTestFinished(() => void shell.stdin.end());
  const lines = createInterface(shell.stdout)[Symbol.asyncIterator]();
  const run = async (line) => {
    shell.stdin.write(`out=$(${line}); echo "$?"; printf '%s\\n' "$out" | tail -n 1\n`);
    return [Number((await lines.next()).value), (await lines.next()).value];
  };
  const sh = async (line) => expect((await run(line))[0], line).toBe(0);
  const loopx = async (line) => {
    const [exit, out] = await run(`"$NODE" "$BIN" --json ${line}`);
    return { exit, ...JSON.parse(out) };
  };
  await sh('mv .git ../saved && mkdir .git && mount -t tmpfs -o size=2m tmpfs .git && cp -R ../saved/. .git');
  return { sh, loopx };
}

describe.each([
  { authority: 'local', remote: false, move: 'update-ref' },
  { authority: 'remote', remote: true, move: 'push' },
])('with a $authority authority', ({ remote, move }) => {
  test('a disk that fills up at any step of a write loses nothing and doubles nothing', async ({ skip }) => {
    skip(!canMount, NO_MOUNTS);
    const { repo } = await small({ remote });
    const { sh, loopx } = await onSmallDisk(repo);
    let refusals = 0;
    for (; refusals < 40; refusals++) {
      // Each try has one block more than the last, once what that left behind is gone.
      await sh('rm -f .git/filler && git prune && ! cat /dev/zero > .git/filler');
      await sh(`truncate -s -${refusals * 4}K .git/filler`);
      const result = await loopx('todo add Once');
      if (result.ok) break;
      expect(result).toMatchObject(failure(4, 'disk_full'));
    }
    expect(refusals).toBeGreaterThan(1);
    await sh('rm .git/filler && git fsck && ! ls .git/fast_import_crash_*');
    expect((await loopx('todo list')).todos.map(({ title }) => title).sort()).toEqual(['First', 'Once']);
    expect(await loopx('verify')).toMatchObject({ exit: 0, commits: 3 });
  });

  test('a read-only .git refuses writes with the cause, and can still be read', async ({ skip }) => {
    skip(!canMount, NO_MOUNTS);
    const { repo } = await small({ remote });
    await repo.lane('worker');
    const { sh, loopx } = await onSmallDisk(repo);
    await sh('rm -r .git/loopx && mount -o remount,bind,ro .git');
    for (const line of ['todo add Second', 'turn start --agent-id worker'])
      expect(await loopx(line)).toMatchObject(failure(4, 'git_read_only'));
    if (remote) expect((await loopx('todo list')).error.next).toContain('loopx status --offline');
    expect(await loopx(`todo list ${remote ? '--offline' : ''}`)).toMatchObject({ exit: 0, todos: [{ id: 'a' }] });
    await sh('mount -o remount,bind,rw .git');
    expect(await loopx('todo add Second')).toMatchObject({ exit: 0 });
  });

  test.each([
    ['gc', 'packed', true],
    ['repack -ad', 'packed', true],
    ['gc --prune=now', 'loose', false],
  ])('git %s between a %s commit and the move of the ref', async (gc, kind, survives) => {
    const { world, repo } = await small({ remote });
    if (kind === 'loose') repo.git('config gc.auto 0');
    justBefore(move, (args, { input = '' }) => {
      for (const each of remote ? [repo, world.remote] : [repo]) each.git(gc);
      const commit = /(?<= )[0-9a-f]{40}/.exec(`${args.join(' ')} ${input}`)[0];
      expect(repo.git('rev-list --ignore-missing --no-walk', commit)).toBe(survives ? commit : '');
    });
    await repo.ok('todo add Once');
    expect(await titles(repo)).toEqual(['First', 'Once']);
    expect(await repo.ok('verify')).toMatchObject({ commits: 3 });
    repo.git('fsck');
  });
});

test('a missing, damaged or foreign cache changes no answer', async () => {
  const [{ repo }, { repo: stranger }] = [
    await small(),
    await small({ plan: 'goal: { id: other, objective: Other }' }),
  ];
  const cacheOf = ({ dir }) => join(dir, '.git', 'loopx', 'cache');
  const [file, old] = [cacheOf(repo), readFileSync(cacheOf(repo))];
  const replace = (change) => () => writeFileSync(file, change(readFileSync(file)));
  const damages = {
    emptied: replace(() => ''),
    'cut short': replace((bytes) => bytes.subarray(0, -9)),
    'one bit flipped': replace((bytes) => bytes.map((byte, at) => (at === bytes.length >> 1 ? byte ^ 1 : byte))),
    'from the past': replace(() => old),
    'from another repository': replace(() => readFileSync(cacheOf(stranger))),
    'deleted with its folder': () => rmSync(join(file, '..'), { recursive: true }),
    'a folder': () => rmSync(file) ?? mkdirSync(file),
  };
  for (const [name, damage] of Object.entries(damages)) {
    await repo.ok('todo add', [name]);
    const answer = await repo.ok('todo list');
    damage();
    expect(await repo.ok('todo list'), name).toEqual(answer);
  }
  await repo.ok('todo add Last');
  await repo.ok('verify');
});

test('the ref locks that a killed git left behind are cleared, here and in a remote on this disk', async () => {
  const [{ world, repo }, { repo: alone }] = [await small({ remote: true }), await small()];
  await world.clone().ok('todo add Theirs');
  const refFiles = [
    ...['loopx/latest', 'loopx/seen', 'loopx/fetched', 'remotes/origin/loopx/state'].map((ref) =>
      join(repo.dir, '.git/refs', ref),
    ),
    join(world.remote.dir, 'refs/heads/loopx/state'),
    join(alone.dir, '.git/refs/heads/loopx/state'),
  ];
  const tables = [join(repo.dir, '.git'), world.remote.dir, join(alone.dir, '.git')].map((dir) =>
    join(dir, 'reftable/tables.list'),
  );
  const locks = (REFTABLE ? tables : refFiles).map((file) => `${file}.lock`);
  for (const lock of locks) {
    writeFileSync(lock, '');
    utimesSync(lock, 1, 1);
  }
  await repo.ok('todo add Ours');
  await alone.ok('todo add Ours');
  expect(locks.filter((lock) => existsSync(lock))).toEqual([]);
});

test('a lock that git is still using is waited for, and its write is built upon', async () => {
  const { repo } = await small();
  const before = tip(repo);
  const { revision } = await repo.ok('todo add Theirs');
  repo.git(`update-ref refs/heads/loopx/state ${before}`);
  const git = spawn('git', ['update-ref', '--stdin'], { cwd: repo.dir, env: repo.env });
  git.stdin.write(`start\nupdate refs/heads/loopx/state ${revision}\nprepare\n`);
  for await (const line of createInterface(git.stdout)) if (line === 'prepare: ok') break;
  justBefore('update-ref', () => setTimeout(() => git.stdin.end('commit\n'), 500));
  await repo.ok('todo add Ours');
  expect(await titles(repo)).toEqual(['First', 'Ours', 'Theirs']);
});

test.skipIf(REFTABLE)(
  'a writer so slow that its lock was taken for stale does not answer for the write of another',
  async () => {
    const { world, repo } = await small({ remote: true });
    const before = tip(world.remote);
    const { revision } = await world.clone().ok('todo add Theirs');
    world.remote.git(`update-ref refs/heads/loopx/state ${before}`);
    // While our push holds the lock, the rival's takes its place, and it is that one which our push then commits.
    const hook = `#!/bin/sh\n[ "$1" = prepared ] || exit 0\nrm "$0"\necho ${revision} > refs/heads/loopx/state.lock\n`;
    writeFileSync(join(world.remote.dir, 'hooks', 'reference-transaction'), hook, { mode: 0o755 });
    onTestFinished(() => vi.useRealTimers());
    justBefore('push', () => vi.setSystemTime(Date.now() + 6000));
    await repo.ok('todo add Ours');
    expect(await titles(repo)).toEqual(['First', 'Ours', 'Theirs']);
  },
);

test.skipIf(REFTABLE)(
  'a state ref that is damaged is named, and not mistaken for a missing one or a lost remote',
  async () => {
    for (const [remote, ref] of [
      [false, 'refs/heads/loopx/state'],
      [true, 'refs/loopx/seen'],
    ]) {
      const { repo } = await small({ remote });
      writeFileSync(join(repo.dir, '.git', ref), '');
      expect(await repo.run('status')).toMatchObject(failure(4, 'git_failed', ref));
    }
  },
);

test.skipIf(REFTABLE)('doctor names all damaged refs in one command', async () => {
  const { repo } = await small({ remote: true });
  for (const name of ['fetched', 'seen']) writeFileSync(join(repo.dir, '.git/refs/loopx', name), '');
  expect(JSON.stringify(await repo.run('doctor'))).toMatch(/"rm [^"]*loopx\/fetched [^"]*loopx\/seen"/);
});
