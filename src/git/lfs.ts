/** Git LFS keeps a pointer in the commit, and the content in a store of the clone. */

import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { Repo } from './repo.ts';

const LARGEST_POINTER = 1024;

export const lfsStoreOf = ({ commonDir, config }: Repo) =>
  resolve(commonDir, config.get('lfs.storage') ?? 'lfs', 'objects');

export const hasLfsObjects = (repo: Repo) => existsSync(lfsStoreOf(repo));

/** The file with the content that a blob points to, if it is a pointer and this clone has that content. */
export function lfsObjectOf(repo: Repo, blob: Buffer): string | undefined {
  const text = blob.length <= LARGEST_POINTER ? blob.toString('latin1') : '';
  const oid = /^version https:\S+\n(?:.*\n)*?oid sha256:([0-9a-f]{64})$/m.exec(text)?.[1];
  const file = oid && join(lfsStoreOf(repo), oid.slice(0, 2), oid.slice(2, 4), oid);
  return file && existsSync(file) ? file : undefined;
}
