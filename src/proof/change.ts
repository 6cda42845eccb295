/** One change under judgement: its files before and after, and runs of the checks over versions of it. */

import type { CheckConfig } from '../core/model.ts';
import { type CheckFiles, checkFilesOf } from '../core/proof/check-files.ts';
import { listsDependencies } from '../core/proof/dependency-files.ts';
import { kindOfFile } from '../core/proof/kinds-of-file.ts';
import { isWhole, type TestReport, type TestResult, titleOf } from '../core/proof/results/report.ts';
import { redacted } from '../core/secrets.ts';
import { oneLine } from '../core/text.ts';
import { earliestVersions, type FileVersion, filesOf, isAbsent, versionsBefore } from '../git/changes.ts';
import type { Git } from '../git/git.ts';
import type { Checkout } from '../workspace/checkout.ts';
import { TreeManager } from '../workspace/tree-manager.ts';
import type { LocalRun, TrialOptions } from './checks.ts';
import { KnownRuns, runKey } from './known-runs.ts';
import type { ChangedFile } from './syntax/changes.ts';
import { LONGEST_READ } from './syntax/text.ts';
import { type Replacement, Trials } from './trials.ts';

export interface ChangeRequest {
  /** The tree of the work, or its commit. */
  tree: string;
  /** The tree or commit before the work, or else the earlier version of each file that the work changed. */
  base: string | FileVersion[];
  known?: KnownRuns;
  /** Keeps the trial tree for later calls. Otherwise it is removed. */
  trees?: TreeManager;
}

const MOST_NAMED = 50;

/** Names and code go into the state and onto pages, so each is one short line with no credential. */
export const recordLine = (text: string) => oneLine(redacted(text), 300);

export const forRecord = (texts: string[]) => [...new Set(texts)].slice(0, MOST_NAMED).map(recordLine);

const isPlainFile = ({ mode }: FileVersion) => mode.startsWith('100');

/** The files of a check, as they are inferred from a version of the project. */
export function filesOfCheck(git: Git, check: CheckConfig, files: FileVersion[]): CheckFiles {
  const oids = new Map(files.filter(isPlainFile).map(({ path, oid }) => [path, oid]));
  const read = (path: string) => git.blobs([oids.get(path) ?? ''])[0]?.slice(0, LONGEST_READ);
  return checkFilesOf(check, { paths: new Set(oids.keys()), read });
}

export class Change {
  /** Every file of the new code, by path. */
  readonly now: Map<string, FileVersion>;
  /** The paths that the work changed. */
  readonly paths: Set<string>;
  /** The titles of the tests that have ended in different ways on the same code. */
  readonly flaky = new Set<string>();
  private readonly texts = new Map<string, string | undefined>();
  private readonly checkFiles = new Map<string, CheckFiles>();
  private readonly baselines = new Map<string, LocalRun>();

  private constructor(
    readonly checkout: Checkout,
    readonly tree: string,
    private readonly files: FileVersion[],
    /** Each file that the work changed, as it was before. */
    readonly before: FileVersion[],
    readonly known: KnownRuns,
    readonly trials: Trials,
  ) {
    this.now = new Map(files.map((file) => [file.path, file]));
    this.paths = new Set(before.map(({ path }) => path));
  }

  /** Lends `use` the change. A trial tree is taken only if a trial is made. */
  static async lend<T>(checkout: Checkout, request: ChangeRequest, use: (change: Change) => Promise<T>): Promise<T> {
    const { tree, base, known = new KnownRuns(), trees = new TreeManager() } = request;
    const { git } = checkout.repo;
    const [files, before] = await Promise.all([
      filesOf(git, tree),
      typeof base === 'string' ? versionsBefore(git, base, tree) : base,
    ]);
    const trials = new Trials(checkout, trees, tree, files);
    try {
      return await use(new Change(checkout, tree, files, before, known, trials));
    } finally {
      trials.end();
      if (!request.trees) await trees.removeTrialTrees();
    }
  }

  get git(): Git {
    return this.checkout.repo.git;
  }

  definitionOf(check: string): CheckConfig {
    return this.checkout.config.checks?.[check] ?? { run: '' };
  }

  filesOf(check: string): CheckFiles {
    const files =
      this.checkFiles.get(check) ??
      filesOfCheck(this.git, this.definitionOf(check), earliestVersions(this.before, this.files));
    this.checkFiles.set(check, files);
    return files;
  }

  /** The text of each version. There is none for a file that is absent, a link, or too long to be of use. */
  async textsOf(versions: (Replacement | undefined)[]): Promise<(string | undefined)[]> {
    const unread = versions.flatMap((each) => (each && isPlainFile(each) && !this.texts.has(each.oid) ? each.oid : []));
    if (unread.length) {
      const sizes = await this.git.text(['cat-file', '--batch-check'], { input: `${unread.join('\n')}\n` });
      const small = [...sizes.matchAll(/^(\w+) blob (\d+)$/gm)].flatMap(([, oid = '', size]) =>
        Number(size) <= LONGEST_READ ? oid : [],
      );
      for (const oid of unread) this.texts.set(oid, undefined);
      for (const [at, text] of this.git.blobs(small).entries()) this.texts.set(small[at] as string, text);
    }
    return versions.map((each) => each && (each.text ?? this.texts.get(each.oid)));
  }

  async withTexts(oldFiles: FileVersion[]): Promise<ChangedFile[]> {
    const texts = await this.textsOf([...oldFiles, ...oldFiles.map(({ path }) => this.now.get(path))]);
    return oldFiles.map(({ path }, at) => ({ path, oldText: texts[at], newText: texts[oldFiles.length + at] }));
  }

  /** The old versions of the changed files that are code, and belong to none of these checks. */
  codeBesides(checks: string[]): FileVersion[] {
    const isOfCheck = (path: string) => checks.some((check) => this.filesOf(check).has(path));
    return this.before.filter(({ path }) => kindOfFile(path) === 'code' && !isOfCheck(path));
  }

  /** Joins the tests in some files, the changed ones unless named, to their source as it was in that run. */
  async withBodies(report: TestReport, replaced: Replacement[] = [], paths = this.paths): Promise<TestReport> {
    const files = [...new Set(report.tests.map(({ file }) => file))].filter((file) => paths.has(file));
    if (files.length === 0) return report;
    const versions = new Map(replaced.map((each) => [each.path, each]));
    const texts = await this.textsOf(files.map((file) => versions.get(file) ?? this.now.get(file)));
    const { withBodies } = await import('./results/bodies.ts');
    return withBodies(report, (file) => texts[files.indexOf(file)]);
  }

  /** The key of a whole run over the work with some files put back. */
  keyOf(check: string, putBack: FileVersion[] = []): string {
    return runKey(this.checkout.config, check, earliestVersions(putBack, this.files));
  }

  /** A run over the work with some files replaced. Its tests in changed files have their bodies. */
  async try(check: string, replaced: Replacement[], options: TrialOptions): Promise<LocalRun> {
    const result = await this.trials.run(check, replaced, options);
    return { ...result, report: await this.withBodies(result.report, replaced) };
  }

  /** The check on the work itself in a clean tree. It runs only if it is not known to pass there. */
  runClean(check: string, purpose?: string): Promise<LocalRun> {
    return this.known.once(this.keyOf(check), () => this.trials.run(check, [], { purpose }));
  }

  /** The check on the code before the work, if that has been seen. */
  knownBefore(check: string): LocalRun | undefined {
    return this.known.earlier(this.keyOf(check, this.before));
  }

  /** The check on an earlier version of the code. It runs only if that has not been seen. */
  async runEarlier(check: string, putBack: FileVersion[]): Promise<LocalRun> {
    const key = this.keyOf(check, putBack);
    return (
      this.known.earlier(key) ?? this.known.once(key, () => this.trials.run(check, putBack, { purpose: 'before' }))
    );
  }

  /** Old code runs with the new dependencies, so the removal of one may be why its report is not whole. */
  mayLackDependency(before: TestReport): boolean {
    return !isWhole(before) && [...this.paths].some(listsDependencies);
  }

  /** The old tests of changed files that may not have loaded for want of a dependency. They load over the new code. */
  private async unloadedTests(check: string, before: TestReport): Promise<TestResult[]> {
    if (!this.mayLackDependency(before)) return [];
    const oldFiles = this.before.filter(({ path }) => this.filesOf(check).has(path) && !listsDependencies(path));
    const loaded = new Set(before.tests.map(({ file }) => file));
    const unloaded = new Set(oldFiles.flatMap((old) => (isAbsent(old) || loaded.has(old.path) ? [] : old.path)));
    if (unloaded.size === 0) return [];
    const { tests } = await this.withBodies((await this.runEarlier(check, oldFiles)).report, oldFiles);
    return tests.filter(({ file }) => unloaded.has(file));
  }

  async runBefore(check: string): Promise<LocalRun> {
    const known = this.baselines.get(check);
    if (known) return known;
    const result = await this.runEarlier(check, this.before);
    const report = await this.withBodies(result.report, this.before);
    const tests = [...report.tests, ...(await this.unloadedTests(check, report))];
    const baseline = { ...result, report: { ...report, tests } };
    this.baselines.set(check, baseline);
    return baseline;
  }

  /** The output of a check that fails in a clean tree with nothing replaced. Its other failures there mean nothing. */
  async failureWhenClean(check: string): Promise<string | undefined> {
    const { run } = await this.runClean(check, 'fresh-copy');
    return run.result === 'passed' ? undefined : run.output || run.summary;
  }

  noteFlaky(tests: TestResult[]) {
    for (const test of tests) this.flaky.add(titleOf(test));
  }
}
