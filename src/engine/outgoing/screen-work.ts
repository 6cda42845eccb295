/** Finds what must not leave the machine in an agent's work, in the very bytes that a push would send. */

import { createReadStream, readFileSync, statSync } from 'node:fs';
import { largeFileFailure, secretFailure } from '../../core/landing/guards.ts';
import type { Failure } from '../../core/todo/done.ts';
import type { Launcher } from '../../exec/launcher.ts';
import type { FileChange } from '../../git/diff.ts';
import type { Git } from '../../git/git.ts';
import { lfsObjectOf } from '../../git/lfs.ts';
import { blobSizes, readBlobs } from '../../git/objects.ts';
import type { Repo } from '../../git/repo.ts';
import { sourceOf } from './known-secrets.ts';
import { type Finding, secretSearch } from './secret-search.ts';
import { MOST_UNPACKED, unpack } from './unpack.ts';

export interface WorkScreening {
  /** It has the objects of the changes. */
  git: Git;
  /** The user's clone, which has the content of files in Git LFS. */
  user: Repo;
  /** It knows the secrets. */
  launcher: Launcher;
  /** Globs of files that may hold what only looks like a credential. */
  allowed?: string[];
}

export async function screenWork(changes: FileChange[], how: WorkScreening): Promise<Failure | undefined> {
  const sizes = await blobSizes(
    how.git,
    changes.flatMap(({ oid, oldOid }) => [oid, oldOid]),
  );
  const earlier = new Set(changes.map(({ oldOid }) => oldOid));
  // A file that was only moved has left the machine before.
  const added = changes.filter(({ oid }) => sizes.has(oid) && !earlier.has(oid));
  const tooLarge = largeFileFailure(
    added.map(({ path, oid, oldOid }) => ({ path, size: sizes.get(oid) ?? 0, oldSize: sizes.get(oldOid) ?? 0 })),
  );
  if (tooLarge) return tooLarge;

  const { launcher } = how;
  const search = secretSearch(launcher.secrets);
  const pathOf = new Map(changes.flatMap(({ path, oid, oldOid }) => [oldOid, oid].map((each) => [each, path])));
  const findingsIn = async (oids: Set<string>) => {
    const found = new Map<string, Finding[]>();
    const wanted = [...sizes].filter(([oid]) => oids.has(oid));
    for await (const { oid, content } of readBlobs(how.git, wanted)) {
      const stored = lfsObjectOf(how.user, content);
      const findings = await search(stored ? createReadStream(stored, { highWaterMark: 2 ** 20 }) : [content]);
      const whole = stored && statSync(stored).size <= MOST_UNPACKED ? readFileSync(stored) : content;
      for await (const part of unpack(whole, pathOf.get(oid) ?? '', launcher)) findings.push(...(await search([part])));
      found.set(oid, findings);
    }
    return found;
  };
  const inContent = await findingsIn(new Set(added.map(({ oid }) => oid)));
  const inNames = await search([Buffer.from(added.map(({ path }) => path).join('\n'))]);
  const suspects = [
    ...added.flatMap(({ path, oid }) => (inContent.get(oid) ?? []).map((finding) => ({ ...finding, path }))),
    ...inNames.map((finding) => ({ ...finding, path: undefined })),
  ];
  if (suspects.length === 0) return undefined;
  const pushedBefore = new Set([...(await findingsIn(earlier)).values()].flat().map(({ text }) => text));
  return secretFailure(
    suspects
      .filter(({ text }) => !pushedBefore.has(text))
      .map(({ text, ...found }) => (found.kind ? found : { ...found, source: sourceOf(text, launcher) })),
    how.allowed,
  );
}
