import { EXIT, LoopxError } from '../core/errors.ts';
import { redacted } from '../core/secrets.ts';
import { DISK_FULL, storageError } from '../system/storage-error.ts';
import type { GitResult } from './git.ts';
import { gitMessage } from './git.ts';

/** A fetch that moves none of the user's refs. */
export const QUIET_FETCH = [
  'fetch',
  '--progress',
  '--no-tags',
  '--no-write-fetch-head',
  '--no-prune',
  '--no-recurse-submodules',
  '--no-write-commit-graph',
  '--refmap=',
];

/** The whole history of the branch that is fetched. `--unshallow`, or a depth one higher, would bring all the code's too. */
export const WHOLE_HISTORY = `--depth=${2 ** 31 - 2}`;

/** Git's own lines, without those that it relays from the server. */
export const ownWords = (stderr: string) => stderr.replace(/^remote:.*/gm, '');

export function unreachable(remote: string, result: GitResult): LoopxError {
  const said = result.timedOut ? 'it did not answer in time' : gitMessage(result.stderr);
  const here = gitMessage(ownWords(result.stderr));
  if (
    DISK_FULL.test(here) ||
    /Read-only file system|insufficient permission|\.lock': Permission denied|(?:bad object|broken ref) refs\//.test(
      here,
    )
  )
    return storageError(here);
  return new LoopxError(
    'remote_unreachable',
    `The remote ${redacted(remote)} could not be reached, and nothing was written: ${said}`,
    {
      exit: EXIT.unreachable,
      next: ['git remote -v', 'loopx status --offline', 'loopx doctor'],
    },
  );
}
