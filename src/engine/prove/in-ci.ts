/** What `loopx prove` leaves behind as a step in CI. Neither part changes its verdict. */

import { appendFileSync } from 'node:fs';
import type { Session } from '../../app/session/session.ts';
import type { Draft } from '../../core/draft.ts';
import { LoopxError, messageOf } from '../../core/errors.ts';
import { recordEvidence } from '../../core/evidence.ts';
import type { BranchVerdict } from '../../core/proof/branch-verdict.ts';
import { publicReason } from '../../core/public-reason.ts';
import { oneLine } from '../../core/text.ts';
import { headlineOf, verdictMarkdown } from '../../render/branch-verdict.ts';

/** Where several Todos share a branch, it is the one whose commit this is. */
function ownerOf(tx: Draft, branch: string, commit: string) {
  const owners = [...tx.state.goals.values()].flatMap((g) =>
    [...g.todos.values()].flatMap((todo) => ((todo.branch ?? todo.code?.branch) === branch ? { g, todo } : [])),
  );
  return owners.length === 1 ? owners[0] : owners.find(({ todo }) => todo.code?.commit === commit);
}

/** The evidence names no check, so it never stands in for a run of one that the Goal has pinned. */
async function recordForTodo(session: Session, verdict: BranchVerdict) {
  const { env } = session.options;
  const { git } = session.repo;
  const { commit, ok } = verdict;
  const branch =
    env.GITHUB_HEAD_REF ||
    env.GITHUB_REF_NAME ||
    env.CI_COMMIT_REF_NAME ||
    (await git.text(['branch', '--show-current']));
  const { isOwned } = await session.read((tx) => ({ isOwned: !!ownerOf(tx, branch, commit) }));
  if (!isOwned) return;
  const { GITHUB_SERVER_URL: server, GITHUB_REPOSITORY: repository, GITHUB_RUN_ID: id } = env;
  const url = server && repository && id ? `${server}/${repository}/actions/runs/${id}` : env.CI_JOB_URL;
  const tree = await git.text(['rev-parse', `${commit}^{tree}`]);
  const commands = verdict.checks.map(({ run }) => run).join('; ');
  const summary = oneLine(`loopx prove (${oneLine(commands, 100)}): ${headlineOf(verdict)}`);
  await session.with({ actor: { kind: 'ci', id: 'loopx prove' } }).write('prove', { commit }, (tx) => {
    const owner = ownerOf(tx, branch, commit);
    if (!owner) return {};
    const result = ok ? 'passed' : 'failed';
    recordEvidence(tx, owner.g, { tier: 'validated', result, summary, url, tree, commit }, owner.todo);
    tx.emit(owner.g, 'check_recorded', { todo: owner.todo.id, summary: `loopx prove ${result}` });
    return {};
  });
}

/** Gives warnings about what could not be written. */
export async function reportInCi(session: Session, verdict: BranchVerdict): Promise<string[]> {
  const { GITHUB_STEP_SUMMARY: summaryFile, CI } = session.options.env;
  const warnings: string[] = [];
  try {
    if (summaryFile) appendFileSync(summaryFile, `${verdictMarkdown(verdict)}\n`);
  } catch (error) {
    warnings.push(`The job's summary could not be written: ${messageOf(error)}`);
  }
  if (summaryFile || (CI && CI !== 'false'))
    await recordForTodo(session, verdict).catch((error: unknown) => {
      if (!(error instanceof LoopxError)) throw error;
      const reason = session.config.state?.url ? publicReason(error) : error.message;
      if (error.code !== 'not_initialized') warnings.push(`No evidence was recorded: ${reason}`);
    });
  return warnings;
}
