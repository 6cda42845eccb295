/** The whole runs of checks that have been made, so that none is made twice on the same files. */

import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Config } from '../core/model.ts';
import { type FileVersion, isAbsent } from '../git/changes.ts';
import { digest } from '../system/digest.ts';
import { ageOf, replaceFile } from '../system/files.ts';
import type { LocalRun } from './checks.ts';

const MOST_IN_MEMORY = 64;
const MOST_ON_DISK = 8;

/** Stands for a check on a set of files. It needs no tree object, which an earlier version of some work may lack. */
export function runKey(config: Config, check: string, files: FileVersion[]): string {
  const listing = files.flatMap((file) => (isAbsent(file) ? [] : `${file.path}\0${file.mode} ${file.oid}`));
  return digest(JSON.stringify([check, config, listing.sort()]));
}

export class KnownRuns {
  private readonly runs = new Map<string, LocalRun>();
  private readonly underWay = new Map<string, Promise<LocalRun>>();
  /** The checks that have named a test in any run. */
  readonly reporting = new Set<string>();
  /** The checks that have both failed and passed on the same files. */
  readonly flaky = new Set<string>();

  /** With a `folder`, the last few reports are kept for later processes too. Those only ever compare with them. */
  constructor(private readonly folder?: string) {}

  /** A run that this process made in a clean tree, and that passed. */
  passed(key: string): LocalRun | undefined {
    const known = this.runs.get(key);
    return known?.run.result === 'passed' ? known : undefined;
  }

  /** Any run on those files, to compare a later one with. */
  earlier(key: string): LocalRun | undefined {
    const known = this.runs.get(key);
    if (known || !this.folder) return known;
    try {
      return JSON.parse(readFileSync(join(this.folder, `${key}.json`), 'utf8'));
    } catch {
      return undefined;
    }
  }

  /** Keeps a run for comparisons by later processes. */
  save(key: string, run: LocalRun) {
    const { folder } = this;
    if (!folder || run.report.tests.length === 0) return;
    replaceFile(join(folder, `${key}.json`), JSON.stringify(run));
    const newestFirst = readdirSync(folder)
      .map((name) => join(folder, name))
      .sort((a, b) => ageOf(a) - ageOf(b));
    for (const file of newestFirst.slice(MOST_ON_DISK)) rmSync(file, { force: true });
  }

  /** Makes a run in a clean tree, unless it has passed already or another job is making it. A failure is tried again. */
  async once(key: string, make: () => Promise<LocalRun>): Promise<LocalRun> {
    while (this.underWay.has(key)) await this.underWay.get(key)?.catch(() => undefined);
    const known = this.passed(key);
    if (known) return known;
    const making = make().then((run) => this.add(key, run));
    this.underWay.set(
      key,
      making.finally(() => this.underWay.delete(key)),
    );
    return this.underWay.get(key) as Promise<LocalRun>;
  }

  private add(key: string, run: LocalRun): LocalRun {
    this.runs.delete(key);
    this.runs.set(key, run);
    for (const oldest of [...this.runs.keys()].slice(0, -MOST_IN_MEMORY)) this.runs.delete(oldest);
    if (run.report.tests.length) this.reporting.add(run.run.check);
    if (run.run.result === 'passed' && run.tries?.failures) this.flaky.add(run.run.check);
    this.save(key, run);
    return run;
  }
}
