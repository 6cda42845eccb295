import { declaredFormat, FORMAT } from '../core/format.ts';
import { violationIn } from '../core/invariants.ts';
import { assemble, donePath, isLive, locate, recordPath, SETTINGS_PATH } from '../core/layout.ts';
import type { StateProblem } from '../core/model.ts';
import { QUIET_FETCH } from '../git/fetch.ts';
import { type Git, gitMessage } from '../git/git.ts';
import { isPartial, type Repo } from '../git/repo.ts';
import { storageError } from '../system/storage-error.ts';
import type { ReadFiles } from './buckets.ts';
import { StoredHistory } from './history.ts';
import { asJson, parseRecord } from './records.ts';
import { problemsOf, type Snapshot } from './snapshot.ts';
import { upgradeGoals } from './upgrade/read.ts';
import { lineOf } from './yaml.ts';

export const filesAt =
  (git: Git, revision: string): ReadFiles =>
  (paths) =>
    git.blobs(paths.map((path) => `${revision}:${path}`));

export const formatAt = (git: Git, revision: string) => declaredFormat(filesAt(git, revision)([SETTINGS_PATH])[0]);

/** Every bucket of finished Todos and evidence at a revision, read with two processes. */
export function goalHistoryAt(git: Git, revision: string): Map<string, string> {
  const { ok, stdout, stderr } = git.runSync(['ls-tree', '-r', '-z', '--full-tree', revision, 'goals']);
  if (!ok) throw storageError(gitMessage(stderr));
  const buckets = [
    ...stdout.toString().matchAll(/ blob (\w+)\t(goals\/[^/\0]+\/(?:done|evidence)\/[0-9a-f]{2}\.yaml)\0/g),
  ];
  const texts = git.blobs(buckets.map(([, oid = '']) => oid));
  return new Map(buckets.map(([, , path = ''], index) => [path, texts[index] ?? '']));
}

const isLivePath = (path: string) => isLive(locate(path)?.kind ?? 'done');

const formatAfter = (base: Snapshot | undefined, texts: Map<string, string | undefined>) =>
  base && !texts.has(SETTINGS_PATH) ? base.format : declaredFormat(texts.get(SETTINGS_PATH));

/** Applies changed files to an earlier snapshot, or to none. `texts` has every changed path; only live records need their text. */
export function buildSnapshot(
  revision: string,
  base: Snapshot | undefined,
  texts: Map<string, string | undefined>,
  read: ReadFiles,
): Snapshot {
  const format = formatAfter(base, texts);
  const records = new Map(base?.records);
  const faults = (base?.faults ?? []).filter(({ file }) => !texts.has(file));
  for (const [path, text] of texts) {
    records.delete(path);
    const parsed = text === undefined ? undefined : parseRecord(path, text, format);
    if (parsed && 'record' in parsed) records.set(path, JSON.stringify(parsed.record));
    else if (parsed) faults.push(parsed.problem);
  }
  if (!records.has(SETTINGS_PATH) && !faults.some(({ file }) => file === SETTINGS_PATH)) {
    faults.push({ file: SETTINGS_PATH, line: 1, message: 'the file is missing, so this is no state branch' });
  }
  faults.sort((a, b) => (a.file < b.file ? -1 : 1));
  if (format < FORMAT) upgradeGoals(records, faults, read, asJson);

  const history = new StoredHistory(read);
  const known = new Set(base?.settled);
  const settled = new Set<string>();
  const violations: StateProblem[] = [];
  for (const [goal, g] of assemble(records, faults).goals) {
    const wasFinished = (id: string) => {
      const path = donePath(goal, id);
      const found = (known.has(`${goal}/${id}`) && !texts.has(path)) || history.documents(path).has(id);
      if (found) settled.add(`${goal}/${id}`);
      return found;
    };
    const violation = violationIn(g, wasFinished);
    if (!violation) continue;
    const { kind, id, field, message } = violation;
    const file =
      [...records.keys()].find((path) => path.startsWith(`goals/${goal}/${kind}/`) && path.endsWith(`/${id}.yaml`)) ??
      recordPath(kind, goal, id);
    violations.push({ goal, file, line: lineOf(read([file])[0] ?? '', [field]), message });
  }
  return { revision, format, records, faults, violations, settled: [...settled] };
}

/** The blob at each path that differs between two revisions, or `undefined` where it is gone. */
export async function changedBlobs(
  git: Git,
  from: string | undefined,
  to: string,
): Promise<Map<string, string | undefined> | undefined> {
  const listing = await git.maybe(
    from ? ['diff-tree', '-r', '-z', '--no-renames', from, to] : ['ls-tree', '-r', '-z', '--full-tree', to],
  );
  if (listing === undefined) return undefined;
  const entries = listing.matchAll(from ? /:\d+ \d+ \w+ (\w+) \w\0([^\0]+)/g : /\d+ \w+ (\w+)\t([^\0]+)/g);
  return new Map([...entries].map(([, oid = '', path = '']) => [path, /^0+$/.test(oid) ? undefined : oid]));
}

/** A partial clone would fetch missing blobs one by one. */
async function fetchMissing({ git, config }: Repo, revision: string) {
  const missing = (await git.text(['rev-list', '--objects', '--missing=print', '--no-walk', revision])).match(
    /(?<=^\?)\w+/gm,
  );
  const remote = [...config.keys()].flatMap((key) => /^remote\.(.+)\.promisor$/.exec(key)?.[1] ?? [])[0];
  if (missing && remote)
    await git.run(['-c', 'fetch.negotiationAlgorithm=noop', ...QUIET_FETCH, '--filter=blob:none', '--stdin', remote], {
      input: missing.join('\n'),
      network: true,
    });
}

/** Reads what changed since `base`, or everything that is live when `base` is of no use. */
export async function loadSnapshot(repo: Repo, revision: string, base: Snapshot | undefined): Promise<Snapshot> {
  const { git } = repo;
  // An upgrade moves facts between records, so an older state is always read whole.
  if (base && base.format < FORMAT) return loadSnapshot(repo, revision, undefined);
  if (isPartial(repo)) await fetchMissing(repo, revision);
  const changed = await changedBlobs(git, base?.revision, revision);
  if (!changed && base) return loadSnapshot(repo, revision, undefined);
  if (!changed) throw storageError(`the commit ${revision} cannot be read`);
  const live = [...changed].flatMap(([path, oid]) => (oid && isLivePath(path) ? { path, oid } : []));
  const texts = new Map<string, string | undefined>([...changed.keys()].map((path) => [path, undefined]));
  for (const [index, text] of git.blobs(live.map(({ oid }) => oid)).entries()) {
    if (text === undefined) throw storageError(`the object for ${live[index]?.path} is missing`);
    texts.set(live[index]?.path as string, text);
  }
  if (base && formatAfter(base, texts) < FORMAT) return loadSnapshot(repo, revision, undefined);
  const snapshot = buildSnapshot(revision, base, texts, filesAt(git, revision));
  for (const problem of problemsOf(snapshot).slice(0, 20)) {
    problem.commit =
      (await git.maybe(['--literal-pathspecs', 'log', '-1', '--format=%H', revision, '--', problem.file])) || undefined;
  }
  return snapshot;
}
