import { LoopxError } from '../core/errors.ts';
import { assemble, locate, receiptPath } from '../core/layout.ts';
import type { Problem, Receipt } from '../core/model.ts';
import { protectedChange } from '../core/protected.ts';
import { changesDigest } from './commit.ts';
import type { Git } from './git.ts';
import { splitBucket } from './history.ts';
import { commitsIn, type LoggedCommit } from './log.ts';
import { parseRecord } from './records.ts';
import { problemsOf } from './snapshot.ts';
import type { Store } from './store.ts';

const BATCH = 200;

const isAppendOnly = (path: string) => ['receipts', 'evidence'].includes(locate(path)?.kind ?? '');

function fieldsIn(path: string, text: string | undefined) {
  const parsed = text === undefined ? undefined : parseRecord(path, text);
  return parsed && 'record' in parsed ? (parsed.record as Record<string, unknown>) : undefined;
}

/** A commit is a transition when it adds one receipt that names exactly its changes. Any other may only edit the plan. */
function judgeCommit(
  commit: LoggedCommit,
  receipt: Receipt | undefined,
  texts: Map<string | undefined, string | undefined>,
): Problem[] {
  const problems: Problem[] = [];
  for (const [file, { before, after }] of commit.changes) {
    const [old, text] = [texts.get(before), texts.get(after)];
    const report = (message: string) =>
      problems.push({ goal: locate(file)?.goal, file, line: 1, message, commit: commit.revision });
    if (isAppendOnly(file) && !text?.startsWith(old ?? ''))
      report('is append-only, and an earlier entry was changed or removed');
    else if (!receipt) {
      const why = protectedChange(file, fieldsIn(file, old), fieldsIn(file, text));
      if (why) report(`${why} with no matching receipt`);
    } else if (file.startsWith('receipts/')) {
      const added = [...splitBucket(text?.slice(old?.length)).keys()];
      if (file !== receiptPath(receipt.op_id) || added.join() !== receipt.op_id)
        report('gains a receipt of another operation');
    }
  }
  return problems;
}

async function judgeCommits(git: Git, commits: LoggedCommit[], receipts: Map<string, Receipt>): Promise<Problem[]> {
  const receiptOf = ({ op, changes }: LoggedCommit) => {
    const receipt = receipts.get(op ?? '');
    const matches =
      receipt &&
      changes.has(receiptPath(receipt.op_id)) &&
      receipt.changes === changesDigest([...changes].map(([path, { after }]) => [path, after]));
    return matches ? receipt : undefined;
  };
  const problems: Problem[] = [];
  for (let at = 0; at < commits.length; at += BATCH) {
    const batch = commits.slice(at, at + BATCH).map((commit) => ({ commit, receipt: receiptOf(commit) }));
    const oids = batch.flatMap(({ commit, receipt }) =>
      [...commit.changes].flatMap(([path, { before, after }]) =>
        !receipt || isAppendOnly(path) ? [before ?? [], after ?? []].flat() : [],
      ),
    );
    const texts = new Map(git.blobs(oids).map((text, index) => [oids[index], text]));
    for (const { commit, receipt } of batch) problems.push(...judgeCommit(commit, receipt, texts));
  }
  return problems;
}

/** Checks every record at a revision, history included, and every commit since `base`. */
export async function verifyRevision(
  store: Store,
  revision: string,
  base?: string,
): Promise<{ commits: number; problems: Problem[] }> {
  const snapshot = await store.snapshot(revision, { keep: false });
  const { goals, problems } = assemble(snapshot.records, problemsOf(snapshot));
  const history = await store.history(revision);
  const readAll = <T>(read: () => T[]): T[] => {
    try {
      return read();
    } catch (error) {
      if (!(error instanceof LoopxError) || !error.facts.file) throw error;
      problems.push({
        file: String(error.facts.file),
        line: Number(error.facts.line),
        message: error.message.replace(/^\S+ /, ''),
      });
      return [];
    }
  };
  for (const goal of goals.keys()) {
    readAll(() => history.allFinished(goal));
    readAll(() => history.allEvidence(goal));
  }
  const receipts = new Map(readAll(history.allReceipts).map((receipt) => [receipt.op_id, receipt]));
  const commits = await commitsIn(store.repo.git, base ? `${base}..${revision}` : revision, { changes: true });
  return {
    commits: commits.length,
    problems: [...problems, ...(await judgeCommits(store.repo.git, commits.reverse(), receipts))],
  };
}
