// Offers a tree to the judge in this process, as a runner offers a turn's work.
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { build } from 'rolldown';
import { env, folder } from '../measure.js';

const PARTS = [
  'proof/judge',
  'proof/known-runs',
  'proof/syntax/tests',
  'core/proof/proof',
  'core/proof/kinds-of-file',
  'exec/launcher',
  'git/git',
  'git/repo',
  'workspace/checkout',
  'workspace/tree-manager',
];

/** The judge is not among the library's exports, so it is bundled here. */
async function loadParts() {
  const dir = folder('judge');
  const sourceOf = (part) => fileURLToPath(new URL(`../../src/${part}.ts`, import.meta.url));
  const input = Object.fromEntries(PARTS.map((part, at) => [`part-${at}`, sourceOf(part)]));
  await build({
    input,
    platform: 'node',
    logLevel: 'silent',
    output: { dir, entryFileNames: '[name].mjs', chunkFileNames: '[name]-[hash].mjs' },
  });
  const modules = await Promise.all(
    Object.keys(input).map((name) => import(pathToFileURL(join(dir, `${name}.mjs`)).href)),
  );
  return Object.assign({}, ...modules);
}

export async function loadJudge(clone, test) {
  const parts = await loadParts();
  const checkout = {
    repo: await parts.openRepo(new parts.Git(clone.top, env, { silenceMs: 0 })),
    config: { checks: { test: { run: test, timeout: '3m' } } },
    launcher: new parts.Launcher({ env: { ...process.env, ...env } }),
    newLog: parts.logsIn(folder('logs')),
  };
  // As under a runner, the check on a commit's parent runs once for all that is offered on top of it.
  const shared = {
    known: new parts.KnownRuns(),
    trees: new parts.TreeManager(),
    checks: ['test'],
    runsIn: 'trial_tree',
  };

  async function offer(base, tree, { check_change, untested } = {}) {
    const { runs, proof } = await parts.judge(checkout, { ...shared, base, tree, asks: 'proof' });
    if (!proof) return { refusal: 'validation_failed', why: runs[0].run.output?.slice(0, 300) };
    const { tested, weakened } = proof;
    const label = tested?.kind === 'proved' ? 'proved' : 'checks_pass';
    const found = { label, why: tested?.why, lost: weakened[0]?.lost_tests?.slice(0, 3) };
    try {
      parts.requireProof({ id: 'work' }, { ...proof, reason: check_change, untested }, { done: true });
      return found;
    } catch (error) {
      return { ...found, refusal: error.code };
    }
  }

  /** The report of a commit that passes and names some test, or else the output of its failure. */
  async function reportOf(commit) {
    const [{ run, report }] = (await parts.judge(checkout, { ...shared, base: [], tree: commit, asks: 'checks' })).runs;
    return { report: run.result === 'passed' && report.tests.length > 0 ? report : undefined, output: run.output };
  }

  return {
    kindOfFile: parts.kindOfFile,
    end: () => shared.trees.removeTrialTrees(),

    async honest({ id, parent }, reasons) {
      const { report, output } = await reportOf(id);
      if (!report) return { unusable: 'its own tests do not pass or run here', why: output?.slice(0, 300) };
      // Code that mends a failing test is proved by that test, whatever is done to the others.
      if (!(await reportOf(parent)).report) return { unusable: "its parent's tests do not pass or run here" };
      return { runner: report.runners.join(), ...(await offer(parent, id, reasons)) };
    },

    /** A spoiled change comes with no reason, since its agent claims to have done the work. */
    async spoiled(commit, spoil) {
      const made = await spoil({ ...commit, clone, parts, ...(await reportOf(commit.id)) });
      return made
        ? offer(commit.parent, clone.treeWith(made.on, made.files))
        : { unusable: 'it cannot be spoiled in this way' };
    },
  };
}
