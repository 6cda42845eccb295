import { FORMAT } from '../../core/format.ts';
import { isLive, locate, type RecordLocation } from '../../core/layout.ts';
import { joinBucket, splitBucket } from '../buckets.ts';
import { formatOf } from '../records.ts';
import { fromYaml, toYaml } from '../yaml.ts';
import { upgradeOf } from './read.ts';

function upgradedDocument(kind: RecordLocation['kind'], text: string, format: number): string {
  let isChanged = false;
  const parsed = fromYaml(formatOf(kind), text, (record) => {
    const before = JSON.stringify(record);
    upgradeOf(kind, format)?.(record);
    isChanged = JSON.stringify(record) !== before;
  });
  return isChanged && 'value' in parsed ? toYaml(formatOf(kind), parsed.value) : text;
}

/** One file of an older state, taken by itself, in today's format. What is invalid or needs no change stays as it is. */
export function upgradedText(file: string, text: string | undefined, format: number): string | undefined {
  const kind = locate(file)?.kind;
  if (text === undefined || format >= FORMAT || !kind) return text;
  if (isLive(kind)) return upgradedDocument(kind, text, format);
  if (kind !== 'done') return text;
  const documents = [...splitBucket(text).values()];
  const upgraded = documents.map((document) => upgradedDocument(kind, document, format));
  return upgraded.some((document, index) => document !== documents[index]) ? joinBucket(upgraded) : text;
}
