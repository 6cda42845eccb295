import { LoopxError } from '../../core/errors.ts';
import type { GitHub } from './api.ts';
import { statusOf } from './client.ts';
import { orNothing } from './requests.ts';

export type MergeOutcome = { status: 'merged' | 'enqueued' | 'pending' } | { status: 'failed'; why: string };

/** How GitHub says that it will not merge, as opposed to being out of order. */
const REFUSALS = [400, 403, 405, 409, 422];

/** For an Enterprise Server that cannot merge in the background. This way does not work with a merge queue. */
async function mergeDirectly(github: GitHub, pull_number: number, sha: string): Promise<MergeOutcome> {
  const { mergeMethod: merge_method } = await github.repository();
  await github.request('PUT /repos/{owner}/{repo}/pulls/{pull_number}/merge', { pull_number, sha, merge_method });
  return { status: 'merged' };
}

async function mergeInBackground(github: GitHub, pull_number: number, sha: string): Promise<MergeOutcome | undefined> {
  const route = 'PUT /repos/{owner}/{repo}/pulls/{pull_number}/merge-async';
  let result = await orNothing(github.request(route, { pull_number, sha }), [404]);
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
export async function mergePull(github: GitHub, number: number, sha: string): Promise<MergeOutcome> {
  try {
    const outcome = await mergeInBackground(github, number, sha).catch(pendingIfUnderWay);
    return outcome ?? (await mergeDirectly(github, number, sha));
  } catch (error) {
    const isRefusal = error instanceof LoopxError && error.code !== 'github_rate_limited';
    if (!isRefusal || !REFUSALS.includes(statusOf(error) ?? 0)) throw error;
    return { status: 'failed', why: error.message };
  }
}
