import { urlOf } from '../../git/address.ts';
import { gitMessage } from '../../git/git.ts';
import { hasLfsObjects } from '../../git/lfs.ts';
import { branchRefused, type RefUpdate, remoteTips } from '../../git/ref-update.ts';
import type { PrivateClone } from '../clone/private-clone.ts';
import { seeing } from '../repository/foreign-objects.ts';

/**
 * Uploads what the commits of a push keep in Git LFS, as the pre-push hook of the user's clone would. It runs in that
 * clone, so the content, the server and the login are theirs, and no `.lfsconfig` of an agent's is read.
 */
export async function uploadLfsObjects({ user, repo, userGit, codeRemote }: PrivateClone, updates: RefUpdate[]) {
  const pushed = updates.filter(({ to }) => to);
  const [first] = pushed;
  if (!first || !codeRemote || !userGit.filters.get('lfs') || !hasLfsObjects(user)) return;
  const input = pushed
    .map(({ ref, to = '', from }) => `${ref} ${to} ${ref} ${from ?? '0'.repeat(to.length)}\n`)
    .join('');
  // Without progress lines, a long upload would pass for one that hangs.
  const env = { ...seeing(`${repo.commonDir}/objects`).env, GIT_LFS_FORCE_PROGRESS: '1', GIT_TERMINAL_PROMPT: '0' };
  const upload = ['lfs', 'pre-push', codeRemote, urlOf(user, codeRemote)];
  const { ok, stdout, stderr } = await user.git.run(upload, { input, env, network: true });
  if (ok) return;
  // This throws where the whole remote is out of reach, which is waited out.
  await remoteTips(user, codeRemote, pushed);
  const said = gitMessage(`${stdout}\n${stderr}`.replace(/Uploading LFS objects:[^\r\n]*/g, ''));
  throw branchRefused(codeRemote, first.ref, `Git LFS could not upload its files. ${said}`);
}
