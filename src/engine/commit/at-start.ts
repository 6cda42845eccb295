/** What the user's repository asks for, and loopx could not do, is found out before any model is called. */

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { LoopxError, refused } from '../../core/errors.ts';
import { messageForms, parseMessage } from '../../core/landing/message-forms.ts';
import type { Config } from '../../core/model.ts';
import { emptyTree } from '../../git/diff.ts';
import { type Git, gitMessage } from '../../git/git.ts';
import { isOn } from '../../git/settings.ts';
import { digest } from '../../system/digest.ts';
import { replaceFile } from '../../system/files.ts';
import type { RunClone } from '../clone/private-clone.ts';
import type { LandingGoal } from '../landing/landing-goal.ts';
import type { ServedGoal } from '../supervisor/served-goal.ts';
import { decryptedFiles, requireWorkingFilters } from './filters.ts';
import { acceptedMessage, type Refusal, runPreCommit } from './hooks.ts';
import { MESSAGE_HOOKS, messageRefused, prePushRefusal, withAcceptedMessages, withHooks } from './own-commit.ts';
import { rulesOf } from './todo-message.ts';

async function requireSigning({ repo: { git, config } }: RunClone) {
  if (!isOn(config.get('commit.gpgsign'))) return;
  const sign = ['commit-tree', '-S', '-m', 'Try the key', await emptyTree(git)];
  const { ok, stderr, timedOut } = await git.run(sign, { network: true });
  if (ok) return;
  throw refused(
    'signing_failed',
    `commit.gpgSign is set, and git cannot sign here: ${timedOut ? 'the signing program did not answer' : gitMessage(stderr)}. Nothing was changed. Unlock the key in its agent, so that it asks for no passphrase.`,
    'git commit-tree -S -m Test "HEAD^{tree}"',
  );
}

/**
 * Learns the secrets in the user's files, and makes sure of their filters and their key. `git` has the commit that work
 * starts from. Work that `staysHere` is never pushed, so no filter has to protect it.
 */
export async function takeUpRepository(
  clone: RunClone,
  { copy = [] }: Config,
  { git, commit, staysHere }: { git: Git; commit: string; staysHere?: boolean },
) {
  if (!staysHere) await requireWorkingFilters(clone, git, commit);
  await requireSigning(clone);
  clone.secrets.watch([...copy, ...(await decryptedFiles(clone))], git, commit);
}

const hookRefuses = (what: string, { summary, details }: Refusal) =>
  new LoopxError(
    'hook_failed',
    `${what}, because ${summary}. Nothing was changed. Hooks run in a work tree of loopx's, so "setup" must install what they need.`,
    { facts: { output: details }, next: ['loopx run --setup COMMAND', 'git -c core.hooksPath=/dev/null loopx run'] },
  );

/**
 * Tries the commit hooks on a commit, unless that was done for the same hooks and config. A pre-commit hook may fail over
 * what the work is to mend, so it only has to run. `commit` is asked for only if it is needed.
 */
export async function requireWorkingHooks(served: ServedGoal, commit: () => Promise<string>) {
  const { clone } = served.run;
  const { names, files, path } = clone.userGit.hooks;
  const { setup, commit: rules } = served.session.config;
  const key = JSON.stringify([[...names].sort(), [...files].map(([, text]) => String(text)), path, setup, rules]);
  const tried = join(clone.folder, 'hooks-tried', digest(key));
  if (![...names].some((name) => name !== 'pre-push') || existsSync(tried)) return;
  await withHooks(served, { hooks: ['pre-commit', ...MESSAGE_HOOKS], commit: await commit() }, async (place) => {
    const { position } = place.tree;
    const refusal = (await runPreCommit(place))?.refusal;
    if (refusal?.cannotRun) throw hookRefuses('No work could be committed', refusal);
    place.tree.show(position);
    const example = parseMessage(`Configure loopx\n\nLoopx-Goal: ${served.id}\n`);
    const judged = await acceptedMessage(place, messageForms(example, rulesOf(served)));
    if (judged.refusal && !place.signal.aborted) throw messageRefused(example.subject, judged.refusal);
    if (!place.signal.aborted) replaceFile(tried, '');
  });
}

/**
 * Has the hooks judge the commits that loopx has put on `start`, and pins the last as they accept it. A pre-push hook that
 * refuses the branch now would refuse every landing, unless it fails for the same cause as the checks do.
 */
export async function passHooksAtStart(
  served: LandingGoal,
  start: { commit: string; exists: boolean },
  { hasFailed = false } = {},
): Promise<string> {
  const { run, pinned, branches } = served;
  await requireWorkingHooks(served, async () => start.commit);
  const commit = await withAcceptedMessages(served, start.commit, pinned.commit ?? start.commit);
  if (commit !== pinned.commit)
    run.notice(
      `With a message that follows the project's rules, the commit with the config is ${commit.slice(0, 10)}.`,
    );
  pinned.commit = commit;
  // With --from, the push may hold commits of the user's own.
  const from = start.exists || !run.input.from ? start.commit : undefined;
  const refusal = hasFailed && from ? undefined : await prePushRefusal(served, { branch: branches.into, commit, from });
  if (refusal) throw hookRefuses(`Nothing could be pushed to ${branches.into}`, refusal);
  return commit;
}
