/** The commit that stores an older state in today's format. It goes before the first write, in the same push. */

import { EXIT, LoopxError } from '../../core/errors.ts';
import { FORMAT } from '../../core/format.ts';
import { isLive, locate } from '../../core/layout.ts';
import { describeProblem, type StateProblem } from '../../core/model.ts';
import type { Repo } from '../../git/repo.ts';
import type { Files, NewCommit } from '../commit.ts';
import { StoredHistory } from '../history.ts';
import { changedBlobs, filesAt } from '../load.ts';
import { type Operation, withReceipt } from '../receipt.ts';
import { formatOf, parseRecord } from '../records.ts';
import type { Snapshot } from '../snapshot.ts';
import { toYaml } from '../yaml.ts';
import { upgradedText } from './text.ts';

export const UPGRADE_WARNING = `The state is now in format ${FORMAT}, which older releases cannot read. Upgrade git-loopx in every clone, and repeat "loopx github setup" if you use its workflow.`;

const cannotUpgrade = (problem: string, facts: Pick<StateProblem, 'file'> & Record<string, unknown>) =>
  new LoopxError(
    'blocked_health',
    `The state cannot be upgraded to format ${FORMAT}, so nothing was written. Correct this first: ${problem}`,
    { exit: EXIT.refused, next: ['loopx doctor'], facts },
  );

/** The live files whose text does not give the record that the snapshot has for them. */
function liveChanges(stored: Files, { records }: Snapshot): Files {
  const files: Files = new Map();
  for (const path of new Set([...stored.keys(), ...records.keys()])) {
    const kind = locate(path)?.kind;
    if (!kind || !isLive(kind)) continue;
    const [text, json] = [stored.get(path), records.get(path)];
    const parsed = text === undefined ? undefined : parseRecord(path, text, FORMAT);
    if (parsed && 'record' in parsed && JSON.stringify(parsed.record) === json) continue;
    files.set(path, json && toYaml(formatOf(kind), JSON.parse(json)));
  }
  return files;
}

function finishedChanges(stored: Files, { format }: Snapshot): Files {
  const buckets = [...stored].filter(([path]) => locate(path)?.kind === 'done');
  const history = new StoredHistory((paths) => paths.map((path) => stored.get(path)));
  try {
    for (const goal of new Set(buckets.map(([path]) => locate(path)?.goal ?? ''))) history.allFinished(goal);
  } catch (error) {
    if (!(error instanceof LoopxError)) throw error;
    throw cannotUpgrade(error.message, { ...error.facts, file: String(error.facts.file) });
  }
  const upgraded = buckets.map(([path, text]) => [path, upgradedText(path, text, format)] as const);
  return new Map(upgraded.filter(([path, text]) => text !== stored.get(path)));
}

/** Evidence and receipts are append-only, so they stay as they were written. `op` is the write that follows. */
export async function upgradeCommit(repo: Repo, snapshot: Snapshot, op: Operation): Promise<NewCommit> {
  const [fault] = snapshot.faults;
  if (fault) {
    const { message: _, ...facts } = fault;
    throw cannotUpgrade(describeProblem(fault), facts);
  }
  const { revision } = snapshot;
  const blobs = [...((await changedBlobs(repo.git, undefined, revision)) ?? [])].filter(([path]) => {
    const kind = locate(path)?.kind;
    return kind && (isLive(kind) || kind === 'done');
  });
  const texts = repo.git.blobs(blobs.map(([, oid = '']) => oid));
  const stored: Files = new Map(blobs.map(([path], index) => [path, texts[index]]));
  const { author, context } = op;
  return withReceipt(
    repo,
    { opId: `upgrade-${revision.slice(0, 16)}`, command: 'upgrade', input: FORMAT, author, context },
    {
      files: new Map([...liveChanges(stored, snapshot), ...finishedChanges(stored, snapshot)]),
      history: new StoredHistory(filesAt(repo.git, revision)),
      events: [{ kind: 'format_upgraded', old: snapshot.format, to: FORMAT }],
      context: context(),
    },
  );
}
