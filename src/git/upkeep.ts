import { existsSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ageOf } from '../system/files.ts';
import { isPartial, type Repo } from './repo.ts';

/** About a hundred transitions. It is estimated from one of the 256 object folders, as git does it. */
const LOOSE_OBJECTS = 1024;
/** Packs are joined well before the 50 at which the user's own git would rewrite them all. */
const PACKS = { due: 25, most: 40, gc: 50 };
/** A larger pack is never rewritten, so upkeep costs the same beside any amount of code. */
const LARGE_PACK = 64 * 2 ** 20;
/** After a failure, or a kill, the next try waits this long. */
const RETRY_MS = 600_000;

const namesIn = (folder: string) => (existsSync(folder) ? readdirSync(folder) : []);

/** The packs that may be joined: all but those that someone has marked to be kept. */
function packsOf({ commonDir }: Repo): string[] {
  const names = namesIn(join(commonDir, 'objects', 'pack'));
  return names.filter((name) => /^\w+-\w+\.pack$/.test(name) && !names.includes(name.replace(/pack$/, 'keep')));
}

const isOff = ({ config }: Repo) => config.get('gc.auto') === '0';

/** Whether a commit may be written as a pack. Many packs slow git down, so only while `tidyUp` keeps joining them. */
export const hasRoomForPack = (repo: Repo) => !isOff(repo) && !isPartial(repo) && packsOf(repo).length < PACKS.most;

const REPACK = 'git repack -d -l -n -q --no-write-bitmap-index';

/**
 * `git gc` would expire the user's reflogs, and leave the commits of lost races loose for weeks, warning about them.
 * These steps only move objects: first the reachable ones, whose paths make good deltas, then all the rest, while
 * joining packs of a like size.
 */
const packing = (loose: boolean, large: string[]) =>
  `${loose ? `${REPACK} && ` : ''}${REPACK} --geometric=2 ${large.map((name) => `--keep-pack=${name}`).join(' ')}`;

/** Git cannot do that in a partial clone, where every fetch makes a pack. There it gets the upkeep that `git fetch` would start. */
const PACKING_PARTIAL = 'git maintenance run --quiet --task=loose-objects && git prune-packed && git gc --auto --quiet';

/** Plumbing never packs what it writes or fetches. So packing starts here, in the background, unless the user turned git's own off. */
export function tidyUp(repo: Repo) {
  const { git, commonDir, home } = repo;
  const [objects, running] = [join(commonDir, 'objects'), join(home, 'packing')];
  try {
    const packs = packsOf(repo);
    const loose = namesIn(join(objects, '17')).length > LOOSE_OBJECTS / 256;
    const limit = isPartial(repo) ? PACKS.gc : PACKS.due;
    if ((!loose && packs.length <= limit) || isOff(repo) || ageOf(running) < RETRY_MS) return;
    const large = packs.filter((name) => statSync(join(objects, 'pack', name)).size > LARGE_PACK);
    if (!loose && packs.length - large.length <= limit) return;
    writeFileSync(running, '');
    for (const name of namesIn(home))
      if (name.endsWith('.tmp') && ageOf(join(home, name)) > RETRY_MS) rmSync(join(home, name));
    // An alias runs in git's own shell, which Windows has too.
    const script = `${isPartial(repo) ? PACKING_PARTIAL : packing(loose, large)} && rm -f`;
    git.background(['-c', `alias.loopx-pack=!${script}`, 'loopx-pack', running]);
  } catch {
    // The write stands, and the next one tries again.
  }
}
