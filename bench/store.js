// Contention and growth of the state branch. Needs a build.
import { readdirSync, statSync } from 'node:fs';
import { loadavg } from 'node:os';
import { join } from 'node:path';
import { addTodo, completeTodo, noteTodo, open } from '../dist/index.js';
import { Site } from '../test/faults/site.js';
import { crowd } from '../test/faults/trials.js';

/** A count, so that a slow machine is judged on as many writes as a fast one. */
const WRITES = 256;
const TRANSITIONS = 1500;

/** Whole processes, each clone writing again as soon as it can, to a remote on the same disk. */
export async function contention() {
  const [load] = loadavg();
  const one = await crowd({ writers: 1, apart: true, total: 40 });
  const many = await crowd({ writers: 32, apart: true, total: WRITES });
  const share = many.perSecond / one.perSecond;
  const rates = `${many.perSecond.toFixed(1)} and ${one.perSecond.toFixed(1)} writes a second`;
  return [
    {
      work: '32 contending clones, in total',
      measured: `${share.toFixed(2)} of one writer (${rates}; load ${load.toFixed(1)} beforehand)`,
      target: "a third of one writer's throughput",
      ok: share >= 1 / 3,
    },
    {
      work: '32 contending clones, each',
      measured: `${many.fewest} to ${many.most} of the first ${WRITES} writes; the slowest took ${many.slowestSeconds.toFixed(0)} s`,
      target: 'none starved',
      ok: many.fewest > 0,
    },
  ];
}

const packBytes = (gitDir, folder = join(gitDir, 'objects', 'pack')) =>
  readdirSync(folder).reduce((sum, name) => sum + (name.endsWith('.pack') ? statSync(join(folder, name)).size : 0), 0);

/** Each Todo is added, gets a note and is finished, with 50 open at a time. Nothing but loopx's own upkeep packs. */
export const growth = (wanted = TRANSITIONS) =>
  Site.with({ remote: false }, async (site) => {
    const session = await open({ cwd: site.path('first'), env: site.env });
    const words = () => Array.from({ length: 10 }, () => Math.random().toString(36).slice(2, 7)).join(' ');
    const ids = [];
    let [transitions, loose, packs] = [0, 0, 0];
    while (transitions < wanted) {
      ids.push((await addTodo(session, { title: words() })).todo.id);
      await noteTodo(session, { id: ids.at(-1), text: words() });
      transitions += 2;
      if (ids.length <= 50) continue;
      await completeTodo(session, { id: ids.shift(), summary: words() });
      transitions++;
      const now = site.objects('first');
      [loose, packs] = [Math.max(loose, now.count), Math.max(packs, now.packs)];
    }
    await site.packed('first');
    site.git('.', 'clone', '-q', '--bare', '--no-local', 'first', 'fresh.git');
    const packed = transitions - Number(site.git('first', 'rev-list', '--count', '--unpacked', 'loopx/state'));
    const [here, cloned] = [
      packBytes(site.path('first', '.git')) / packed,
      packBytes(site.path('fresh.git')) / transitions,
    ];
    return [
      {
        work: `size of the pack, at ${transitions} transitions`,
        measured: `${cloned.toFixed(0)} bytes for each in a fresh clone, ${here.toFixed(0)} in the writer's own, between repacks`,
        target: 'under 1 KB for each transition',
        ok: cloned < 1024,
      },
      {
        work: 'loose objects and packs on the way there',
        measured: `at most ${loose} and ${packs}`,
        target: "under 6,700 and 50, where git's own upkeep would start",
        ok: loose < 6700 && packs < 50,
      },
    ];
  });

export default async () => [...(await contention()), ...(await growth())];
