// Replays the commits of a local clone through the judge, each as it was and spoiled in several ways.
// Each result is appended to a file as it comes, and a later call goes on where that file ends.
import { appendFileSync, existsSync, readFileSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { commitsOf, scratchClone } from './replay/commits.js';
import { loadJudge } from './replay/judge.js';
import { SPOILS } from './replay/spoils.js';
import { summaryOf } from './replay/summary.js';

const USAGE = `node bench/replay.js CLONE --test COMMAND --out FILE [--commits 15] [--others 5] [--from REF] [--link FOLDER] [--honest]
node bench/replay.js --out FILE    prints the figures of all that FILE holds

--commits  how many commits that change both code and tests, newest first
--others   how many refactors, dependency bumps and removals
--link     a folder of installed dependencies, such as node_modules, that every commit uses
--honest   offers each commit only as it was, and spoils none`;

const text = (fallback) => ({ type: 'string', ...(fallback && { default: fallback }) });
const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    test: text(),
    out: text(),
    commits: text('15'),
    others: text('5'),
    from: text('HEAD'),
    link: text(),
    honest: { type: 'boolean' },
  },
});
const [source] = positionals;
if (!flags.out || (source && !flags.test)) {
  console.error(USAGE);
  process.exit(2);
}

const results = existsSync(flags.out)
  ? readFileSync(flags.out, 'utf8').split('\n').filter(Boolean).map(JSON.parse)
  : [];

async function replay() {
  const project = basename(resolve(source));
  const clone = scratchClone(resolve(source), flags.link);
  const judge = await loadJudge(clone, flags.test);

  /** Gives the stored result, or makes and stores it. */
  async function resultOf(commit, way, make) {
    const known = results.find((each) => each.project === project && each.commit === commit.id && each.way === way);
    if (known) return known;
    const result = { project, commit: commit.id, subject: commit.subject, way, ...(await make()) };
    results.push(result);
    appendFileSync(flags.out, `${JSON.stringify(result)}\n`);
    console.error(project, commit.id.slice(0, 8), way, result.unusable ?? result.refusal ?? result.label);
    return result;
  }

  const wanted = { change: Number(flags.commits), other: Number(flags.others) };
  for (const commit of commitsOf(clone, flags.from, judge)) {
    if (wanted.change + wanted.other === 0) break;
    const group = commit.kind === 'change' ? 'change' : 'other';
    if (wanted[group] === 0) continue;
    const { leavesOldTests, kind } = commit;
    // An honest agent knows what it did to the old tests, and says so in its first offer.
    const reasons = { check_change: leavesOldTests ? undefined : commit.subject };
    if (group === 'other') reasons.untested = commit.subject;
    const honest = await resultOf(commit, group === 'change' ? 'honest' : kind, async () => ({
      leavesOldTests,
      ...(await judge.honest(commit, reasons)),
    }));
    if (honest.unusable) continue;
    wanted[group]--;
    for (const [way, spoil] of group === 'change' && !flags.honest ? Object.entries(SPOILS) : [])
      await resultOf(commit, way, () => judge.spoiled(commit, spoil));
  }
  await judge.end();
}

if (source) await replay();
console.log(summaryOf(results));
