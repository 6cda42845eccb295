/** The commits that loopx makes by itself, such as a merge. They follow the project's rules like any other. */

import { LoopxError } from '../../core/errors.ts';
import { messageForms, parseMessage } from '../../core/landing/message-forms.ts';
import { commitTree, treeOf } from '../../git/merge.ts';
import { preparationFailure } from '../../workspace/installs/setup.ts';
import type { Hook } from '../../workspace/user-git/hook-files.ts';
import type { ServedGoal } from '../supervisor/served-goal.ts';
import { acceptedMessage, type HookPlace, type Refusal, runPrePush } from './hooks.ts';
import { messagesOf, rulesOf, withOurTrailers } from './todo-message.ts';

export const MESSAGE_HOOKS: Hook[] = ['prepare-commit-msg', 'commit-msg'];

/** Lends `use` a clean tree at a commit, if there is one of these hooks and `setup` and `build` pass there. */
export async function withHooks<T>(
  served: ServedGoal,
  { hooks, commit, signal = served.run.signal }: { hooks: Hook[]; commit: string; signal?: AbortSignal },
  use: (place: HookPlace) => Promise<T>,
): Promise<T | undefined> {
  const { clone } = served.run;
  if (!hooks.some((name) => clone.userGit.hooks.names.has(name))) return undefined;
  const result = await served
    .inCleanTree(commit, { signal }, (tree) => use({ clone, tree, signal }))
    .catch((error: unknown) => (preparationFailure(error) ? undefined : Promise.reject(error)));
  signal.throwIfAborted();
  return result;
}

export const messageRefused = (subject: string, { summary, details }: Refusal) =>
  new LoopxError(
    'hook_failed',
    `loopx cannot commit "${subject}", because ${summary}. If the project's subjects need a start such as a ticket's number, set commit.prefix in .loopx/config.yaml. If the hook lacks a program, have "setup" install it.`,
    { facts: { output: details }, next: ['git -c core.hooksPath=/dev/null loopx run'] },
  );

interface Draft {
  tree: string;
  parents: string[];
  message: string;
  /** The commit with just these, if it has been made. */
  made?: string;
}

/** Makes a commit whose message the config and the hooks accept. No ref moves. */
export async function ownCommit(served: ServedGoal, { made, ...draft }: Draft): Promise<string> {
  const { repo } = served.session;
  const written = parseMessage(draft.message);
  const forms = messageForms(written, rulesOf(served));
  const [first = ''] = forms;
  const commit = made && first === draft.message ? made : await commitTree(repo, { ...draft, message: first });
  const judged = await withHooks(served, { hooks: MESSAGE_HOOKS, commit }, (place) => {
    place.tree.showStaged(draft.parents[0] ?? commit, draft.parents[1]);
    return acceptedMessage(place, forms);
  });
  if (judged?.refusal) throw messageRefused(written.subject, judged.refusal);
  if (!judged || judged.message === first) return commit;
  return commitTree(repo, { ...draft, message: withOurTrailers(judged.message, first) });
}

/** The same for the commits after `base`, which were made before `setup` could run. Gives the last of them. */
export async function withAcceptedMessages(served: ServedGoal, base: string, commit: string): Promise<string> {
  if (commit === base) return commit;
  const { git } = served;
  const before = await git.text(['rev-parse', `${commit}^`]);
  const parent = await withAcceptedMessages(served, base, before);
  const [[message = ''], tree] = await Promise.all([messagesOf(served, '-1', commit), treeOf(git, commit)]);
  return ownCommit(served, { tree, parents: [parent], message, made: parent === before ? commit : undefined });
}

/** What the pre-push hook has against moving a branch from one commit to another. */
export const prePushRefusal = (
  served: ServedGoal,
  push: { branch: string; commit: string; from?: string },
  signal?: AbortSignal,
): Promise<Refusal | undefined> =>
  withHooks(served, { hooks: served.run.clone.codeRemote ? ['pre-push'] : [], ...push, signal }, (place) =>
    runPrePush(place, push),
  );
