// The supervisor is killed at random moments, and started again. `npm run soak` does it 100 times.
import { setTimeout as delay } from 'node:timers/promises';
import { expect, test } from 'vitest';
import {
  branches,
  filesOn,
  fresh,
  keepTips,
  landed,
  openGates,
  planFile,
  processesIn,
  scripted,
  started,
  tipsOf,
  workTreesIn,
} from './support.js';

const IS_SOAK = import.meta.env.MODE === 'soak';
const KILLS = IS_SOAK
  ? { 'one remote': 50, 'a remote of its own for the state': 25, 'no remote': 25 }
  : { 'one remote': 3 };
const TODOS = IS_SOAK ? 12 : 4;

/** Every file that a Todo writes names the one that it builds on, and the check wants that to be there. */
const CHECK = 'for name in $(cat /dev/null $(ls *.txt)); do test -e "$name" || exit 1; done';

function seeded(seed) {
  let state = seed;
  return () => {
    state = (state * 48271) % 2147483647;
    return state / 2147483647;
  };
}

test.each(Object.entries(KILLS))(
  'with %s, %i kills lose nothing and land nothing twice',
  { timeout: 3_600_000 },
  async (layout, wanted) => {
    const random = seeded(Number(process.env.SEED ?? 1) * 7919);
    const { world, repo, code } = fresh({
      remote: layout !== 'no remote',
      config: { checks: { test: { run: CHECK } } },
    });
    keepTips(code);
    if (layout.includes('state')) {
      world.home.git('init -q --bare state.git');
      await repo.ok('init --remote', [world.at('state.git').dir]);
    }
    const clones = layout === 'one remote' ? [repo, world.clone()] : [repo];
    let [kills, goals] = [0, 0];
    while (kills < wanted) {
      const id = `goal-${++goals}`;
      const into = `loopx/goal/${id}`;
      const todos = Array.from({ length: TODOS }, (_, n) => ({
        id: `${id}-${n}`,
        depends_on: n < 3 ? [] : [`${id}-${n - 3}`],
      }));
      const steps = Object.fromEntries(
        todos.map((todo) => [
          todo.id,
          `sleep 0.1; echo ${todo.depends_on[0] ? `${todo.depends_on[0]}.txt` : 'README.md'} > ${todo.id}.txt`,
        ]),
      );
      const typed = [
        'run',
        '--until-idle',
        '-j',
        '3',
        '--plan',
        planFile(repo, todos, { id, objective: id }),
        '--',
        ...scripted(world, steps),
      ];
      for (let ended; !ended; ) {
        const child = started(clones[Math.floor(random() * clones.length)], typed);
        ended = await Promise.race([child.done, ...(kills < wanted ? [delay(100 + random() * 2400)] : [])]);
        if (ended) expect(ended.err + ended.out).toContain('waits to be merged');
        else kills += Number(child.kill('SIGKILL'));
        await child.done;
      }

      const own = landed(code, into).filter((todo) => todo.startsWith(`${id}-`));
      expect(own.toSorted()).toEqual(todos.map((todo) => todo.id).toSorted());
      for (const [index, tip] of tipsOf(code, into).entries()) {
        if (index) code.git('merge-base --is-ancestor', tipsOf(code, into)[index - 1], tip);
        const files = filesOn(code, tip);
        const orphans = todos.filter(
          (todo) =>
            files.includes(`${todo.id}.txt`) && todo.depends_on.some((below) => !files.includes(`${below}.txt`)),
        );
        expect(orphans).toEqual([]);
      }
      expect(await openGates(repo)).toEqual([]);
      repo.git(code === repo ? 'merge -q' : 'pull -q --no-rebase origin', into);
      if (code !== repo) repo.git('push -q');
      expect((await started(repo, typed).done).exit).toBe(0);
    }

    await repo.ok('verify');
    code.git('fsck --no-dangling');
    expect(branches(code).filter((name) => name.startsWith('loopx/work/'))).toEqual([]);
    await expect.poll(() => processesIn(world), { timeout: 10_000 }).toEqual([]);
    expect(workTreesIn(world)).toEqual([]);
    if (IS_SOAK) console.log(`${layout}: ${kills} kills, ${goals * TODOS} Todos in ${goals} Goals`);
  },
);
