import { existsSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ageOf } from './lock.ts';
import { isPartial, type Repo } from './repo.ts';

/** About a hundred transitions. It is estimated from one of the 256 object folders, as git does it. */
const LOOSE_OBJECTS = 1024;
const PACKS = 50;
/** A larger pack is never rewritten, so upkeep costs the same beside any amount of code. */
const LARGE_PACK = 64 * 2 ** 20;
/** After a failure, or a kill, the next try waits this long. */
const RETRY_MS = 600_000;

const namesIn = (folder: string) => (existsSync(folder) ? readdirSync(folder) : []);

const REPACK = 'git repack -d -l -n -q --no-write-bitmap-index';

/**
 * `git gc` would expire the user's reflogs, and leave the commits of lost races loose for weeks, warning about them.
 * These steps only move objects: first the reachable ones, whose paths make good deltas, then all the rest, while
 * joining packs of a like size.
 */
const packing = (large: string[]) =>
  `${REPACK} && ${REPACK} --geometric=2 ${large.map((name) => `--keep-pack=${name}`).join(' ')}`;

/** Git cannot do that in a partial clone, where every fetch makes a pack. There it gets the upkeep that `git fetch` would start. */
const PACKING_PARTIAL = 'git maintenance run --quiet --task=loose-objects && git prune-packed && git gc --auto --quiet';

/** Plumbing never packs what it writes or fetches. So packing starts here, in the background, unless the user turned git's own off. */
export function tidyUp(repo: Repo) {
  const { git, commonDir, config, home } = repo;
  const [objects, running] = [join(commonDir, 'objects'), join(home, 'packing')];
  try {
    const names = namesIn(join(objects, 'pack'));
    const packs = names.filter(
      (name) => /^\w+-\w+\.pack$/.test(name) && !names.includes(name.replace(/pack$/, 'keep')),
    );
    const due = namesIn(join(objects, '17')).length > LOOSE_OBJECTS / 256 || packs.length > PACKS;
    if (!due || config.get('gc.auto') === '0' || ageOf(running) < RETRY_MS) return;
    writeFileSync(running, '');
    for (const name of namesIn(home))
      if (name.endsWith('.tmp') && ageOf(join(home, name)) > RETRY_MS) rmSync(join(home, name));
    const large = packs.filter((name) => statSync(join(objects, 'pack', name)).size > LARGE_PACK);
    // An alias runs in git's own shell, which Windows has too.
    const script = `${isPartial(repo) ? PACKING_PARTIAL : packing(large)} && rm -f`;
    git.background(['-c', `alias.loopx-pack=!${script}`, 'loopx-pack', running]);
  } catch {
    // The write stands, and the next one tries again.
  }
}
