import { FORMAT } from '../core/format.ts';
import { locate, receiptPath } from '../core/layout.ts';
import type { Receipt, StateProblem } from '../core/model.ts';
import type { Git } from '../git/git.ts';
import { splitBucket } from './buckets.ts';
import { changesDigest } from './commit.ts';
import { isAppendOnly, judgeEdit, REWRITES } from './edits.ts';
import { formatAt } from './load.ts';
import { mainline, type StateCommit, textsOf } from './mainline.ts';
import { FORMATS } from './records.ts';
import { fromYaml } from './yaml.ts';

export const REVERT = 'revert';

const BATCH = 200;

type Texts = ReturnType<typeof textsOf>;

/**
 * The receipt that a commit adds, if it names exactly the commit's changes. Only such a commit was made by loopx. It is
 * read from that commit and not from the head, so that a later edit of it cannot make the commit look forged.
 */
function receiptOf({ op, changes }: StateCommit, textOf: Texts): Receipt | undefined {
  const bucket = op && changes.get(receiptPath(op));
  if (!bucket) return undefined;
  const [old = '', text = ''] = [textOf(bucket.before), textOf(bucket.after)];
  if (old.includes(op) && splitBucket(old).has(op)) return undefined;
  const document = splitBucket(text.startsWith(old) ? text.slice(old.length) : text).get(op);
  const parsed = document === undefined ? undefined : fromYaml(FORMATS.receipts, document);
  const digest = changesDigest([...changes].map(([path, { after }]) => [path, after]));
  return parsed && 'value' in parsed && parsed.value.changes === digest ? parsed.value : undefined;
}

export interface Audit {
  /** Faults that still stand, each with its commit. */
  problems: StateProblem[];
  /** The commits that are no transitions and have not been reverted, oldest first. */
  byHand: StateCommit[];
  /** The commit that reverted each one that was. */
  reverts: Map<string, string>;
}

/** Judges commits in order. A fault stands until its file is put right by hand, or a revert names its commit. */
class Auditor {
  readonly byHand = new Map<string, StateCommit>();
  readonly reverts = new Map<string, string>();
  /** Files that hold a fault, with the text that they should have and its format. */
  readonly spoiled = new Map<string, { good?: string; format: number; problems: StateProblem[] }>();

  constructor(private readonly git: Git) {}

  handCommit(commit: StateCommit, textOf: Texts) {
    this.byHand.set(commit.revision, commit);
    const format = commit.parent ? formatAt(this.git, commit.parent) : FORMAT;
    for (const [file, { before, after }] of commit.changes) {
      const [old, text, spoiled] = [textOf(before), textOf(after), this.spoiled.get(file)];
      if (spoiled && !judgeEdit(file, spoiled.good, text, spoiled.format)) this.spoiled.delete(file);
      else this.blame(commit, old, judgeEdit(file, old, text, format), format);
    }
  }

  async transition(commit: StateCommit, receipt: Receipt, textOf: Texts) {
    const restored = receipt.command === REVERT ? await this.revert(commit, receipt) : [];
    for (const [file, { before, after }] of commit.changes) {
      if (restored.includes(file)) continue;
      const [old, text, place] = [textOf(before), textOf(after), locate(file)];
      const blame = (message: string) => this.blame(commit, old, { goal: place?.goal, file, line: 1, message });
      if (!isAppendOnly(file)) continue;
      const [added, spoiled] = [text?.slice(old?.length), this.spoiled.get(file)];
      const own = () => file === receiptPath(receipt.op_id) && splitBucket(added).size === 1;
      if (!text?.startsWith(old ?? '')) blame(REWRITES);
      else if (place?.kind === 'receipts' && !own()) blame('gains the receipt of another operation');
      else if (spoiled) spoiled.good = (spoiled.good ?? '') + added;
    }
  }

  /** Clears the faults of the commits that a revert names. Returns their files, which alone it may rewrite. */
  private async revert({ revision }: StateCommit, { result }: Receipt): Promise<string[]> {
    const named = [result?.reverts].flat().filter((oid): oid is string => /^[0-9a-f]{40,64}$/.test(String(oid)));
    const files: string[] = [];
    for (const oid of named) {
      if (!(await this.git.contains(revision, oid))) continue;
      const commit = this.byHand.get(oid) ?? (await mainline(this.git, oid, ['-1'])).at(-1);
      files.push(...(commit?.changes.keys() ?? []));
      this.byHand.delete(oid);
      this.reverts.set(oid, revision);
    }
    for (const [file, spoiled] of this.spoiled) {
      spoiled.problems = spoiled.problems.filter(({ commit = '' }) => !this.reverts.has(commit));
      if (spoiled.problems.length === 0) this.spoiled.delete(file);
    }
    return files;
  }

  private blame(commit: StateCommit, good: string | undefined, problem: StateProblem | undefined, format = FORMAT) {
    if (!problem) return;
    const spoiled = this.spoiled.get(problem.file) ?? { good, format, problems: [] };
    spoiled.problems.push({ ...problem, commit: commit.revision });
    this.spoiled.set(problem.file, spoiled);
    this.byHand.set(commit.revision, commit);
  }
}

/** `proposed` commits came from a proposal, so that a receipt in them proves nothing. */
export async function auditCommits(git: Git, commits: StateCommit[], proposed: string[] = []): Promise<Audit> {
  const auditor = new Auditor(git);
  for (let at = 0; at < commits.length; at += BATCH) {
    const batch = commits.slice(at, at + BATCH);
    const logs = batch.flatMap(({ changes }) =>
      [...changes].flatMap(([file, oids]) => (isAppendOnly(file) ? oids : [])),
    );
    const logText = textsOf(git, logs);
    for (const commit of batch) {
      const receipt = proposed.includes(commit.revision) ? undefined : receiptOf(commit, logText);
      if (receipt) await auditor.transition(commit, receipt, logText);
      else auditor.handCommit(commit, textsOf(git, [...commit.changes.values()]));
    }
  }
  const problems = [...auditor.spoiled.values()].flatMap((spoiled) => spoiled.problems);
  return { problems, byHand: [...auditor.byHand.values()], reverts: auditor.reverts };
}
