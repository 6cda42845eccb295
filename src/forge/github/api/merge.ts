import { LoopxError } from '../../../core/errors.ts';
import { statusOf, unlessNotFound } from '../../port/failures.ts';
import type { MergeOutcome } from '../../port/model.ts';
import type { GitHub } from './api.ts';

/** How GitHub says that it will not merge, as opposed to being out of order. */
const REFUSALS = [400, 403, 405, 409, 422];

/**
 * The first way to merge that the settings and the rulesets allow. Nothing where GitHub need not be told: it makes a
 * merge commit by default, and a merge queue has a way of its own.
 */
async function methodFor(github: GitHub, base: string) {
  const rules = await github.rules(base);
  if (rules.some(({ type }) => type === 'merge_queue')) return undefined;
  const method = (await github.repository()).mergeMethods.find((each) =>
    rules.every((rule) =>
      rule.type === 'pull_request'
        ? (rule.parameters?.allowed_merge_methods?.includes(each) ?? true)
        : rule.type !== 'required_linear_history' || each !== 'merge',
    ),
  );
  return method === 'merge' ? undefined : method;
}

type MergeRequest = { pull_number: number; sha: string; merge_method?: 'squash' | 'rebase' };

/** For an Enterprise Server that cannot merge in the background. This way does not work with a merge queue. */
async function mergeDirectly(github: GitHub, request: MergeRequest): Promise<MergeOutcome> {
  await github.request('PUT /repos/{owner}/{repo}/pulls/{pull_number}/merge', request);
  return { status: 'merged' };
}

async function mergeInBackground(github: GitHub, request: MergeRequest): Promise<MergeOutcome | undefined> {
  const { pull_number, sha } = request;
  const route = 'PUT /repos/{owner}/{repo}/pulls/{pull_number}/merge-async';
  // A merge queue that comes from branch protection is in no ruleset, and may refuse to be told a method.
  const withoutMethod = (error: unknown) =>
    request.merge_method && statusOf(error) === 422
      ? github.request(route, { pull_number, sha })
      : Promise.reject(error);
  let result = await unlessNotFound(github.request(route, request).catch(withoutMethod), [404]);
  for (const seconds of [1, 2, 4, 8, 15]) {
    if (result?.status !== 'pending' || !('uuid' in result.details)) break;
    await github.pause(seconds);
    const { uuid } = result.details;
    result = await github.request('GET /repos/{owner}/{repo}/pulls/{pull_number}/merge-async/{uuid}', {
      pull_number,
      uuid,
    });
  }
  if (!result) return undefined;
  return result.status === 'failed' ? { status: 'failed', why: result.details.message } : { status: result.status };
}

/** GitHub answers 409 while another request for the same merge is under way. */
function pendingIfUnderWay(error: unknown): MergeOutcome {
  if (statusOf(error) !== 409) throw error;
  return { status: 'pending' };
}

/** Merges a pull request, or puts it in the merge queue, provided that its head is still `sha`. No rule is bypassed. */
export async function mergePull(github: GitHub, pull_number: number, sha: string): Promise<MergeOutcome> {
  const { base, stack } = await github.request('GET /repos/{owner}/{repo}/pulls/{pull_number}', { pull_number });
  if (stack && stack.base.ref !== base.ref)
    return { status: 'failed', why: 'It is in a stack, and GitHub would merge the pull requests below it too.' };
  const request = { pull_number, sha, merge_method: await methodFor(github, base.ref) };
  try {
    const outcome = await mergeInBackground(github, request).catch(pendingIfUnderWay);
    return outcome ?? (await mergeDirectly(github, request));
  } catch (error) {
    const isRefusal = error instanceof LoopxError && error.code !== 'github_rate_limited';
    if (!isRefusal || !REFUSALS.includes(statusOf(error) ?? 0)) throw error;
    return { status: 'failed', why: error.message };
  }
}
