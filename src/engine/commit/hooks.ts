/** Runs the project's git hooks in a tree, inside the sandbox. Its repository must have been written anew just before. */

import { redacted } from '../../core/secrets.ts';
import { fetchUrlOf } from '../../git/address.ts';
import { authorVariables } from '../../git/settings.ts';
import { tailOf } from '../../system/log-file.ts';
import { branchRef } from '../../workspace/clone/branches.ts';
import { type Hook, hooksOfTree } from '../../workspace/user-git/hook-files.ts';
import { preCommitStore } from '../../workspace/user-git/pre-commit.ts';
import type { WorkTree } from '../../workspace/work-tree.ts';
import type { RunClone } from '../clone/private-clone.ts';

const TIMEOUT_MS = 600_000;
/** What git, pre-commit and npx say then. They exit with 1, as for a refusal. */
const LACKS_PROGRAM = /^(fatal|error): cannot (run|exec) |`pre-commit` not found|npx canceled due to missing/m;
const LONGEST_MESSAGE = 64_000;

export interface HookPlace {
  clone: RunClone;
  tree: WorkTree;
  signal: AbortSignal;
}

export interface Refusal {
  /** Such as "the pre-commit hook exited with 1". */
  summary: string;
  /** The end of what it printed. */
  details: string;
  /** It lacks a program, whatever the work is. */
  cannotRun: boolean;
}

/** The script runs as an alias, so that git supplies the shell on every system. Hooks print to standard error. */
async function run(place: HookPlace, name: Hook, script: string, { args = [] as string[], input = '' } = {}) {
  const { clone, tree, signal } = place;
  const log = tree.checkout().newLog(`hook-${name}`);
  const store = preCommitStore(clone.userEnv);
  let output = '';
  const { ok, how, code } = await tree.launcher.run({
    role: 'hook',
    run: ['git', '-c', `alias.loopx-hook=!run() { ${script}; }; run`, 'loopx-hook', ...args],
    cwd: tree.top,
    input,
    log,
    timeoutMs: TIMEOUT_MS,
    signal,
    // loopx uploads to Git LFS itself, outside the sandbox.
    variables: {
      ...authorVariables(clone.author),
      GIT_EDITOR: ':',
      GIT_LFS_SKIP_PUSH: '1',
      ...(store && { PRE_COMMIT_HOME: store }),
    },
    onLine(line, stream) {
      if (stream === 'stdout' && output.length < LONGEST_MESSAGE) output += `${line}\n`;
    },
  });
  if (ok) return { output };
  const details = tailOf(log, 30);
  const cannotRun = code === 126 || code === 127 || LACKS_PROGRAM.test(details);
  return { output, refusal: { summary: `the ${name} hook ${how}`, details, cannotRun } };
}

const has = ({ tree }: HookPlace, ...names: Hook[]) => hooksOfTree(tree.top).some((name) => names.includes(name));

/** The hook may change files, as a formatter does. Gives nothing where there is none. */
export async function runPreCommit(place: HookPlace): Promise<{ refusal?: Refusal } | undefined> {
  return has(place, 'pre-commit') ? run(place, 'pre-commit', 'git hook run pre-commit') : undefined;
}

/** The file of the message is written and read inside, since a hook could put a link in its place. */
const JUDGE_MESSAGE = [
  'cat > .git/COMMIT_EDITMSG',
  'git hook run --ignore-missing prepare-commit-msg -- .git/COMMIT_EDITMSG message',
  'git hook run --ignore-missing commit-msg -- .git/COMMIT_EDITMSG',
  'cat .git/COMMIT_EDITMSG',
].join(' && ');

/** The first of these messages that the hooks accept, as they left it. Otherwise the first one, and why it was refused. */
export async function acceptedMessage(
  place: HookPlace,
  forms: string[],
): Promise<{ message: string; refusal?: Refusal }> {
  const [first = ''] = forms;
  let refusal: Refusal | undefined;
  for (const input of has(place, 'prepare-commit-msg', 'commit-msg') ? forms : []) {
    const judged = await run(place, 'commit-msg', JUDGE_MESSAGE, { input });
    if (!judged.refusal) return { message: judged.output.trim() ? judged.output : input };
    refusal ??= judged.refusal;
    if (place.signal.aborted || refusal.cannotRun) break;
  }
  return { message: first, refusal };
}

/** `git hook run` can pass input on only since git 2.40. */
const PRE_PUSH = '"$(git rev-parse --git-path hooks/pre-push)" "$@" >&2';

/** Asks about a push of `commit`, which the tree has checked out. `from` is the newest commit that the remote has of it. */
export async function runPrePush(place: HookPlace, push: { branch: string; commit: string; from?: string }) {
  const { user, codeRemote } = place.clone;
  const { branch, commit, from = '0'.repeat(commit.length) } = push;
  if (!codeRemote || !has(place, 'pre-push')) return undefined;
  place.tree.show({ commit, branch });
  const args = [codeRemote, redacted(fetchUrlOf(user, codeRemote).replace(/(?<=^https?:\/\/)[^/]*@/, ''))];
  const input = `${branchRef(branch)} ${commit} ${branchRef(branch)} ${from}\n`;
  return (await run(place, 'pre-push', PRE_PUSH, { args, input })).refusal;
}
