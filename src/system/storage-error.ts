import { EXIT, LoopxError } from '../core/errors.ts';

const READ_ONLY =
  /Read-only file system|Permission denied|Operation not permitted|insufficient permission|EROFS|EACCES|EPERM/;
/** Git gives no reason when it cannot write the few bytes of a ref that it has just created, or a reftable. */
export const DISK_FULL =
  /No space left|Out of diskspace|Disk quota|ENOSPC|EDQUOT|couldn't write '.*\.lock'|reftable: .*I\/O error/i;

export function storageError(said: string): LoopxError {
  if (READ_ONLY.test(said)) {
    const message = `The git directory cannot be written, so nothing was changed: ${said}. In an agent's sandbox, use the tools of the MCP server, which runs outside it.`;
    return new LoopxError('git_read_only', message, {
      exit: EXIT.unreachable,
      next: ['loopx doctor', 'loopx status --offline', 'loopx host install HOST'],
    });
  }
  const code = DISK_FULL.test(said) ? 'disk_full' : 'git_failed';
  return new LoopxError(code, `${code === 'disk_full' ? 'The disk is full' : 'Git failed'}: ${said}`, {
    exit: EXIT.unreachable,
    next: ['loopx doctor'],
  });
}
