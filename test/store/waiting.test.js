import { expect, onTestFinished, test, vi } from 'vitest';
import { Git } from '../../src/git/git.ts';
import { addTodo } from '../../src/index.ts';
import { soakTest } from '../support/soak.js';
import { hook, small, titles } from './support.js';

const tickets = ({ remote }) => remote.git('for-each-ref --format=%(refname) refs/loopx/waiting');

/** Runs `meddle` before each git command of this process. It gets the command's folder and its arguments as one line. */
function beforeEachGit(meddle) {
  const { run } = Git.prototype;
  const spy = vi.spyOn(Git.prototype, 'run').mockImplementation(async function (args, options) {
    await meddle(this.cwd, args.join(' '));
    return run.call(this, args, options);
  });
  onTestFinished(() => spy.mockRestore());
}

test('a clone that would lose every race gets its turn beside one that never pauses', async () => {
  const { world, repo } = await small({ remote: true });
  const [far, busy] = [world.clone(), await repo.session()];
  let [isWaiting, isYielding, wins] = [true, false, 0];
  // Each push of the far clone is held up until the busy one has written again, or is itself waiting in line.
  beforeEachGit(async (folder, line) => {
    if (folder === repo.dir) isYielding ||= /^push.*:refs\/loopx\/waiting/.test(line);
    if (folder !== far.dir || !/^push.*loopx\/state/.test(line)) return;
    const before = wins;
    await vi.waitUntil(() => wins > before + 1 || isYielding, { timeout: 60_000, interval: 10 });
  });
  const writing = (async () => {
    for (; isWaiting; wins++) await addTodo(busy, { title: 'Busy' });
  })();
  await far.ok('todo add Far').finally(() => {
    isWaiting = false;
  });
  await writing;
  expect(isYielding).toBe(true);
  expect(await titles(repo)).toEqual([...Array(wins).fill('Busy'), 'Far', 'First']);
  expect(tickets(world)).toBe('');
});

/** Makes the next two tries of a write lose to commits that appear on the remote. */
function loseTwice({ remote }, alsoEachTime = () => undefined) {
  let losses = 0;
  beforeEachGit((_, line) => {
    alsoEachTime(line);
    if (!/^push.*loopx\/state/.test(line) || ++losses > 3) return;
    remote.git(
      `update-ref refs/heads/loopx/state ${remote.git('commit-tree -m Rival -p loopx/state loopx/state^{tree}')}`,
    );
  });
}

soakTest('the tickets of dead writers are removed, the first alone and then more at a time', async () => {
  const { world, repo } = await small({ remote: true });
  for (const id of 'abcd') world.remote.git(`update-ref refs/loopx/waiting/000000000-dead${id}-100 loopx/state`);
  const removed = [];
  onTestFinished(() => vi.useRealTimers());
  loseTwice(world, (line) => {
    if (line.startsWith('ls-remote')) vi.setSystemTime(Date.now() + 8000);
    if (line.includes('-dead')) removed.push(line.match(/-dead/g).length);
  });
  await repo.ok('todo add Second');
  expect([removed, tickets(world)]).toEqual([[1, 3], '']);
});

test('a remote that takes no tickets is asked once, and the write still lands', async () => {
  const { world, repo } = await small({ remote: true });
  hook(world.remote, 'update', 'case $1 in refs/heads/*) ;; *) exit 1; esac');
  let asked = 0;
  loseTwice(world, (line) => {
    if (line.includes(':refs/loopx/waiting/')) asked++;
  });
  await repo.ok('todo add Second');
  expect([asked, await titles(repo)]).toEqual([1, ['First', 'Second']]);
});

test('no ticket, which points at the state, goes to a push URL for another repository', async () => {
  const { world, repo } = await small({ remote: true });
  const other = world.repo('public.git', '--bare');
  repo.git('remote set-url --push origin', [other.dir]);
  world.remote.git('update-ref refs/loopx/waiting/000000000-dead-100 loopx/state');
  // Within a run of writes, the clone looks at the line.
  for (let n = 0; n < 7; n++) expect((await repo.run('todo add Second')).error.code).toBe('state_location_unclear');
  expect(other.git('count-objects')).toMatch(/^0 objects/);
});
