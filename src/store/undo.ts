import { FORMAT } from '../core/format.ts';
import { isLive, locate } from '../core/layout.ts';
import { mergeFields } from '../core/proposal/fields.ts';
import { withoutFacts } from '../core/protected.ts';
import { faultIn } from '../core/shape.ts';
import type { Git } from '../git/git.ts';
import { joinBucket, splitBucket } from './buckets.ts';
import type { Files } from './commit.ts';
import { fieldsIn, isAppendOnly } from './edits.ts';
import { filesAt, formatAt } from './load.ts';
import { type StateCommit, textsOf } from './mainline.ts';
import { formatOf } from './records.ts';
import { upgradedText } from './upgrade/text.ts';
import { toYaml } from './yaml.ts';

type Text = string | undefined;

/** Takes back the entries that a commit put into a bucket, and puts back those that it changed or removed. */
function undoBucket(before: Text, after: Text, today: Text): Text {
  const [old, bad, documents] = [splitBucket(before), splitBucket(after), splitBucket(today)];
  for (const [id, document] of bad) if (!old.has(id) && documents.get(id) === document) documents.delete(id);
  for (const [id, document] of old) if (documents.get(id) === bad.get(id)) documents.set(id, document);
  return joinBucket(documents.values()) || undefined;
}

/** One file without one commit's change to it. What was written to it since then stays. */
function undoFile(
  file: string,
  before: Text,
  after: Text,
  today: Text,
  { keepNew, format }: { keepNew: boolean; format: number },
): Text {
  const kind = locate(file)?.kind;
  const adopted = keepNew && before === undefined && kind && isLive(kind);
  if (!kind || (today === after && !adopted)) return before;
  if (isAppendOnly(file) && today?.startsWith(after ?? '')) return (before ?? '') + today.slice(after?.length);
  if (!isLive(kind)) return undoBucket(before, after, today);
  const [bad, now] = [fieldsIn(file, after, format), fieldsIn(file, today, format)];
  if (!now) return today === undefined ? today : before;
  if (!bad) return today;
  const { merged } = mergeFields(bad, fieldsIn(file, before, format) ?? withoutFacts(kind, bad), now);
  return faultIn(formatOf(kind), merged) ? today : toYaml(formatOf(kind), merged);
}

/**
 * The files that take commits back at `head`. With `keepNew`, the records that they added stay, short of any facts,
 * because later work may name them.
 */
export function undoneFiles(git: Git, head: string, commits: StateCommit[], { keepNew = false } = {}): Files {
  const format = formatAt(git, head);
  const changes = commits.toReversed().flatMap(({ parent, changes }) => {
    // What was edited before the state was upgraded is put back in today's format.
    const from = parent && format === FORMAT ? formatAt(git, parent) : FORMAT;
    return [...changes].map(([file, oids]) => [file, oids, from] as const);
  });
  const textOf = textsOf(
    git,
    changes.map(([, oids]) => oids),
  );
  // A name that is not ours may hold a line break, and is put back whatever it holds today.
  const paths = [...new Set(changes.map(([file]) => file))].filter((file) => !file.includes('\n'));
  const today: Files = new Map(filesAt(git, head)(paths).map((text, index) => [paths[index] as string, text]));
  const files: Files = new Map();
  for (const [file, oids, from] of changes) {
    const [before, after] = [oids.before, oids.after].map((oid) => upgradedText(file, textOf(oid), from));
    const current = files.has(file) ? files.get(file) : today.get(file);
    files.set(file, undoFile(file, before, after, current, { keepNew, format }));
  }
  return new Map(
    [...files].filter(([file, text]) =>
      text === undefined ? today.get(file) !== undefined || !today.has(file) : text !== today.get(file),
    ),
  );
}
