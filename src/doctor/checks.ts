import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { CONFIG_PATH } from '../app/config/loaded.ts';
import { indented } from '../app/proposal/review.ts';
import type { Session } from '../app/session/session.ts';
import { checksNamedIn, requirePinned } from '../core/checks.ts';
import { TOLERANCE_MS } from '../core/clock.ts';
import type { ErrorCode } from '../core/error-codes.ts';
import { LoopxError, messageOf } from '../core/errors.ts';
import { describeProblem, unique } from '../core/model.ts';
import { redacted } from '../core/secrets.ts';
import { oneLine, plural, shellWord } from '../core/text.ts';
import { msBetween } from '../core/time.ts';
import { type Git, gitMessage } from '../git/git.ts';
import { push } from '../git/push.ts';
import { defaultRemote } from '../git/repo.ts';
import { isOn } from '../git/settings.ts';
import { gitVersion } from '../git/version.ts';
import { checkFileWarnings } from '../proof/check-files.ts';
import { BRANCH, STATE_REF } from '../store/authority.ts';
import { chooseRemote, requireOneRepository, staleBranch } from '../store/location.ts';
import { commitsIn } from '../store/log.ts';
import { signedCopies } from '../store/sign.ts';
import { verifyRevision } from '../store/verify.ts';
import { replaceFile } from '../system/files.ts';
import { storageError } from '../system/storage-error.ts';
import { describeRewrite, findRewrite, requireSameRemote } from './history.ts';
import { refsToLostCommits } from './lost-commit.ts';

export interface Finding {
  status: 'ok' | 'warn' | 'fail';
  message: string;
  /** The cure, best first. */
  next: string[];
}

const finding =
  (status: Finding['status']) =>
  (message: string, ...next: string[]): Finding => ({ status, message, next });
const [ok, warn, fail] = [finding('ok'), finding('warn'), finding('fail')];

/** Cures for errors whose own advice is to come here. */
const CURES: Partial<Record<ErrorCode, string[]>> = {
  git_failed: ['git fsck', 'git clone URL NEW-FOLDER'],
  disk_full: ['git gc'],
};

export const failure = ({ code, message, next }: LoopxError) =>
  fail(message, ...(CURES[code] ?? next.filter((line) => line !== 'loopx doctor')));

/** The first version that syncs objects and refs to disk when asked. */
const OLDEST_GIT = [2, 36] as const;

export async function checkGit(git: Git): Promise<Finding> {
  const { text: said, isNewEnough } = await gitVersion(git, OLDEST_GIT);
  if (isNewEnough) return ok(said);
  return fail(`${said} is too old. Install git ${OLDEST_GIT.join('.')} or later.`, 'git --version');
}

export async function checkStorage({ repo }: Session): Promise<Finding> {
  const probe = join(repo.home, `probe-${process.pid}`);
  try {
    replaceFile(probe, 'probe');
    rmSync(probe);
  } catch (error) {
    throw storageError(messageOf(error));
  }
  const { stderr } = await repo.git.run(['for-each-ref', 'refs/loopx/', 'refs/heads/loopx/']);
  const broken = unique(stderr.match(/(?<=broken ref )refs\/\S+/g) ?? []);
  if (broken.length === 0) {
    const lost = await refsToLostCommits(repo);
    if (lost.length === 0) return ok(`${repo.commonDir} can be written`);
    return fail(`Git no longer has the commit at ${lost.join(' and ')}.`, 'loopx doctor --restore');
  }
  const files = broken.map((ref) => shellWord(join(repo.commonDir, ref)));
  const damaged = broken.map((ref) => `The file of the ref ${ref} is damaged.`);
  return fail(
    `${damaged.join(' ')} Delete ${files.length > 1 ? 'them' : 'it'}, and run doctor again.`,
    `rm ${files.join(' ')}`,
  );
}

export async function checkConfig(session: Session): Promise<Finding> {
  const { repo, config } = session;
  if (!repo.top || Object.keys(config).length === 0) return ok(`nothing is set in ${CONFIG_PATH}, which is optional`);
  if (!(await repo.git.text(['ls-files', '--', CONFIG_PATH])))
    return warn(`${CONFIG_PATH} is not in git, so other clones and CI lack it.`, `git add ${CONFIG_PATH}`);
  const unmatched = await checkFileWarnings(session.checkout);
  if (unmatched.length > 0) return warn(unmatched.join('\n'), 'git ls-files');
  const count = (group: object = {}) => Object.keys(group).length;
  return ok(`${plural(count(config.checks), 'check')}, ${plural(count(config.notify), 'notifier')}`);
}

export async function checkIdentity(session: Session): Promise<Finding> {
  const { name, email } = session.identity.author(session.repo);
  const { kind, id, host } = session.context().actor;
  return ok(`commits by ${name} <${email}>, acting as ${kind} ${id}${host ? ` in ${host}` : ''}`);
}

/** Signs a commit that nothing points at, to see that the key can be reached from here. */
export async function checkSigning(session: Session): Promise<Finding | undefined> {
  const { repo, identity } = session;
  if (!isOn(repo.config.get('commit.gpgsign'))) return undefined;
  const id = await session.store.head({ offline: true });
  const signed = signedCopies(
    repo.git,
    [],
    [{ id, message: 'Try signing\n', ...identity.author(repo), date: '0 +0000' }],
  );
  if (Array.isArray(signed)) return ok('commits are signed');
  return warn(
    `Commits cannot be signed, so they are made without: ${signed.failure}`,
    'git config --get-regexp "^(gpg|user.signingkey)"',
  );
}

export async function checkBranch(session: Session): Promise<Finding> {
  const { repo, store } = session;
  const { remote } = store.authority;
  const rewrite = await findRewrite(session);
  if (rewrite) {
    await requireSameRemote(session, rewrite);
    const message = describeRewrite(rewrite) + indented(rewrite.added);
    return fail(message, 'loopx doctor --restore', 'loopx doctor --accept-rewrite');
  }
  const head = await store.head().catch((error: unknown) => {
    if (error instanceof LoopxError && error.code === 'not_initialized')
      error.message += ' If it was deleted, run "loopx doctor --restore" in a clone that has it.';
    throw error;
  });
  const at = `${BRANCH} is at ${head.slice(0, 10)}`;
  if (remote && (await staleBranch(repo, head))) {
    const risk = `The local branch ${BRANCH} is an old copy, and "git push --all --force" would rewind the state to it.`;
    return warn(`${at} on ${redacted(remote)}. ${risk}`, `git branch -D ${BRANCH}`);
  }
  if (remote) return ok(`${at} on ${redacted(remote)}`);
  const other = defaultRemote(repo);
  return other
    ? warn(
        `${at} in this clone alone, so no other clone shares it or backs it up. Sharing it publishes its whole history on ${other}.`,
        chooseRemote(other),
      )
    : ok(`${at} in this repository, which has no remote`);
}

/** Names whoever has lately written with a clock that is far ahead of this one. */
export async function checkClock(session: Session): Promise<Finding | undefined> {
  const { repo, store } = session;
  const now = session.now();
  const latest = await commitsIn(repo.git, await store.head({ offline: true }), { flags: ['-n100'] });
  const ahead = latest.find(({ at }) => msBetween(now, at) > TOLERANCE_MS);
  if (!ahead) return undefined;
  return warn(
    `${oneLine(ahead.author, 80)} wrote ${ahead.revision.slice(0, 10)} at ${ahead.at}, and this machine's clock says ${now}. One of the two clocks was wrong.`,
    'loopx log',
  );
}

/** A dry run proves that the remote takes pushes from these credentials. A branch rule acts only on a real one. */
export async function checkPush({ repo, store }: Session): Promise<Finding | undefined> {
  const { remote } = store.authority;
  if (!remote) return undefined;
  requireOneRepository(repo, remote);
  const result = await push(repo, remote, [{ ref: STATE_REF, to: await store.head({ offline: true }) }], ['--dry-run']);
  if (result.ok) return ok(`${redacted(remote)} lets you push; a rule that protects ${BRANCH} shows only on a write`);
  const said = result.timedOut ? 'it did not answer in time' : gitMessage(result.stderr);
  return fail(
    `${redacted(remote)} can be read, but refuses a push: ${said}\nUse credentials that may push, or correct the push URL.`,
    'git remote -v',
    'git config --get-all credential.helper',
  );
}

export async function checkState({ store }: Session): Promise<Finding> {
  const { problems } = await verifyRevision(store, await store.head({ offline: true }), { resume: true });
  if (problems.length === 0) return ok('every record and every commit is sound');
  const cure = problems.some(({ commit }) => commit) ? 'loopx doctor --revert' : `git clone -b ${BRANCH} URL FOLDER`;
  return fail(`${plural(problems.length, 'problem')}:${indented(problems.map(describeProblem))}`, cure);
}

/** Whether this work tree defines each check as the open Goals pinned it. */
export async function checkPins(session: Session): Promise<Finding | undefined> {
  const faults = await session.peek((tx) =>
    [...tx.state.goals.values()].flatMap((g) => {
      // A Goal that pins a config takes its checks from that commit, whatever this work tree has.
      return (g.goal.status === 'closed' || g.goal.config ? [] : checksNamedIn(g)).flatMap((name) => {
        try {
          requirePinned(tx, g, name);
          return [];
        } catch (error) {
          if (error instanceof LoopxError) return error;
          throw error;
        }
      });
    }),
  );
  if (faults.length === 0 || !session.repo.top) return undefined;
  return warn(unique(faults.map(({ message }) => message)).join('\n'), ...unique(faults.flatMap(({ next }) => next)));
}
