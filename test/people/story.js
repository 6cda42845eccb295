import { CONFIG, EXAMPLE, world as newWorld, project } from '../support/world.js';

export const START = '2027-01-08T09:00:00.000Z';

/**
 * The worked example over eight hours: lane `builder` does a in one, nothing happens for one, the Goal is paused for
 * four, and b takes two. Gate g is open throughout.
 */
export async function story() {
  const world = newWorld();
  world.setTime(START);
  const repo = world.repo();
  repo.commit({ '.loopx/config.yaml': CONFIG });
  await repo.ok('init');
  await repo.ok('goal apply', repo.plan(EXAMPLE));
  const builder = await repo.lane('builder');
  const work = async (hours, files) => {
    await builder.ok('turn start --lease 3h');
    world.advance({ hours });
    await builder.write(files).ok('turn finish --done --summary "Kept the default output as it was"');
  };
  await work(1, { 'format.js': '1' });
  world.advance({ hours: 1 });
  await repo.ok('goal pause');
  world.advance({ hours: 4 });
  await repo.ok('goal resume');
  await work(2, { 'format.test.js': '1' });
  return { world, repo, builder };
}

/** A Goal of `count` open Todos in chains of ten, the first hundred of them behind one Gate. */
export function crowd(count) {
  const todos = Array.from({ length: count }, (_, n) => ({
    id: `t${n}`,
    title: `Item number ${n}`,
    depends_on: n % 10 ? [`t${n - 1}`] : [],
  }));
  const gates = [{ id: 'g', question: 'Go on?', blocks: todos.slice(0, 100).map(({ id }) => id) }];
  return project({ plan: { goal: { id: 'big', objective: 'Much' }, todos, gates } });
}

export const MARKUP = '<img src=x onerror="document.title=1"></svg></script><b>&amp; `a` | [b](c)';
