/** Reading many blobs of any size, a few at a time. */

import type { Git } from './git.ts';

const BATCH_BYTES = 32 * 2 ** 20;

/** The size of each of these objects that is a blob here. */
export async function blobSizes(git: Git, oids: string[]): Promise<Map<string, number>> {
  const listing = oids.length ? await git.text(['cat-file', '--batch-check'], { input: `${oids.join('\n')}\n` }) : '';
  return new Map([...listing.matchAll(/^(\w+) blob (\d+)$/gm)].map(([, oid = '', size]) => [oid, Number(size)]));
}

function batchesOf(sizes: Iterable<[oid: string, size: number]>) {
  const batches: { blobs: [oid: string, size: number][]; bytes: number }[] = [];
  for (const [oid, size] of sizes) {
    const last = batches.at(-1);
    if (last && last.bytes + size <= BATCH_BYTES) {
      last.blobs.push([oid, size]);
      last.bytes += size;
    } else batches.push({ blobs: [[oid, size]], bytes: size });
  }
  return batches;
}

/** The content of blobs whose sizes `blobSizes` gave. */
export async function* readBlobs(git: Git, sizes: Iterable<[oid: string, size: number]>) {
  for (const { blobs } of batchesOf(sizes)) {
    const output = await git.bytes(['cat-file', '--batch'], { input: blobs.map(([oid]) => `${oid}\n`).join('') });
    let at = 0;
    for (const [oid, size] of blobs) {
      const start = output.indexOf('\n', at) + 1;
      at = start + size + 1;
      yield { oid, content: output.subarray(start, start + size) };
    }
  }
}
