// Contention, many Goals and growth of the state branch. Needs a build.
import { spawnSync } from 'node:child_process';
import { readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { addEvidence, addTodo, applyPlan, completeTodo, noteTodo, open } from '../dist/index.js';
import { BIN, Site } from '../test/faults/site.js';
import { crowd } from '../test/faults/trials.js';
import { median, ms } from './measure.js';

/** A count, so that a slow machine is judged on as many writes as a fast one. */
const WRITES = 256;
const SECONDS = 20;
const GOALS = 200;
const TRANSITIONS = 1500;

const shares = ({ fewest, most, counted, slowestSeconds }) =>
  `${fewest} to ${most} each, of ${counted} writes; the slowest took ${slowestSeconds.toFixed(1)} s`;

/** Whole processes, each clone writing again as soon as it can, to a remote on the same disk. */
export async function contention() {
  const one = await crowd({ writers: 1, apart: true, total: 40 });
  const two = await crowd({ writers: 2, apart: true, seconds: SECONDS, latency: 0.4 });
  const eight = await crowd({ writers: 8, apart: true, seconds: SECONDS });
  const many = await crowd({ writers: 32, apart: true, total: WRITES });
  const share = many.perSecond / one.perSecond;
  const rates = `${many.perSecond.toFixed(1)} and ${one.perSecond.toFixed(1)} writes a second`;
  return [
    {
      work: 'one clone that never pauses',
      measured: `${one.perSecond.toFixed(1)} writes a second; the slowest took ${ms(one.slowestSeconds * 1000)}`,
    },
    {
      work: `2 contending clones for ${SECONDS} s, one with 0.4 s of latency`,
      measured: shares(two),
      target: 'no write over 8 s',
      ok: two.slowestSeconds <= 8,
    },
    {
      work: `8 contending clones for ${SECONDS} s`,
      measured: shares(eight),
      target: 'each a third of an equal share, and no write over 5 s',
      ok: eight.fewest >= eight.counted / 8 / 3 && eight.slowestSeconds <= 5,
    },
    {
      work: '32 contending clones, each',
      measured: shares(many),
      target: 'no write over 20 s',
      ok: many.slowestSeconds < 20,
    },
    {
      work: '32 contending clones, in total',
      measured: `${share.toFixed(2)} of one writer (${rates})`,
      target: 'at least a third',
      ok: share >= 1 / 3,
    },
  ];
}

/** Commands that read every Goal. Each Goal has four open Todos, a finished one and a piece of evidence. */
export const manyGoals = () =>
  Site.with({ remote: true }, async (site) => {
    const session = await open({ cwd: site.path('first'), env: site.env });
    const todos = ['a', 'b', 'c', 'd', 'e'].map((id) => ({
      id,
      title: `Step ${id}`,
      depends_on: id === 'b' ? ['a'] : [],
    }));
    for (let n = 1; n < GOALS; n++) {
      const file = site.path('plan.yaml');
      writeFileSync(file, JSON.stringify({ goal: { id: `goal-${n}`, objective: `Reach goal ${n}` }, todos }));
      await applyPlan(session, { file });
      const inGoal = session.with({ goal_id: `goal-${n}` });
      await Promise.all([
        addEvidence(inGoal, { text: 'Seen', todo: 'a' }),
        completeTodo(inGoal, { id: 'a', summary: 'Done' }),
      ]);
    }
    await site.packed('first');
    const rows = [];
    for (const command of ['doctor', 'verify', 'export']) {
      const times = [];
      for (let round = 0; round < 3; round++) {
        // Doctor would otherwise judge only the commits since its last run.
        rmSync(site.path('first', '.git', 'loopx', 'sound'), { force: true });
        const began = performance.now();
        await site.ok('first', command);
        times.push(performance.now() - began);
      }
      rows.push({
        work: `\`${command}\`, ${GOALS} Goals`,
        measured: ms(median(times)),
        target: '2 s',
        ok: median(times) < 2000,
      });
    }
    const { stdout } = spawnSync(process.execPath, [BIN, 'status'], { cwd: site.path('first'), env: site.env });
    const lines = stdout.toString().trimEnd().split('\n').length;
    const measured = `${lines} lines, ${Math.round(stdout.length / 1024)} KB`;
    return [
      ...rows,
      {
        work: `\`status\`, ${GOALS} Goals`,
        measured,
        target: 'a line for each',
        ok: lines >= GOALS && lines <= GOALS + 2,
      },
    ];
  });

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
      },
      {
        work: 'loose objects and packs on the way there',
        measured: `at most ${loose} and ${packs}`,
        target: "under 6,700 and 50, where git's own upkeep would start",
        ok: loose < 6700 && packs < 50,
      },
    ];
  });

export default async () => [...(await contention()), ...(await manyGoals()), ...(await growth())];
