import { LoopxError } from '../../core/errors.ts';
import type { GitHub } from './api.ts';
import { statusOf } from './client.ts';
import { orNothing } from './requests.ts';

export type MergeOutcome = { status: 'merged' | 'enqueued' | 'pending' } | { status: 'failed'; why: string };

/** How GitHub says that it will not merge, as opposed to being out of order. */
const REFUSALS = [400, 403, 405, 409, 422];

/** Enterprise Servers may lack the newer request. This one serves no merge queue. */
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

/** Merges a pull request, or puts it in the merge queue, provided that its head is still `sha`. No rule is bypassed. */
export async function mergePull(github: GitHub, number: number, sha: string): Promise<MergeOutcome> {
  try {
    return (await mergeInBackground(github, number, sha)) ?? (await mergeDirectly(github, number, sha));
  } catch (error) {
    const isRefusal = error instanceof LoopxError && error.code !== 'github_rate_limited';
    if (!isRefusal || !REFUSALS.includes(statusOf(error) ?? 0)) throw error;
    // Another request for this merge is under way.
    if (statusOf(error) === 409 && error.message.includes('merge-async')) return { status: 'pending' };
    return { status: 'failed', why: error.message };
  }
}
