import { refused } from '../core/errors.ts';
import { formatReadBy } from '../core/format.ts';
import { RUNNER_PATH, WORKFLOW_PATH } from '../core/layout.ts';
import { unique } from '../core/model.ts';
import { CodeRemote } from '../git/code-remote.ts';
import type { Store } from './store.ts';

/** The workflow and its runner on the default branch. In a fork, those beside the state count. */
async function installedWorkflow({ repo, authority }: Store) {
  if (!authority.remote) return undefined;
  const names = unique([authority.remote, CodeRemote.nameIn(repo) ?? '']).filter((name) => repo.remotes.includes(name));
  for (const name of names) {
    const listing = await CodeRemote.read({ ...repo, remotes: [name] });
    const tip = await listing.fetch(listing.defaultBranch);
    const [workflow, runner] = tip ? repo.git.blobs([`${tip}:${WORKFLOW_PATH}`, `${tip}:${RUNNER_PATH}`]) : [];
    if (workflow || runner) return { branch: `${name}/${listing.defaultBranch}`, workflow: workflow ?? '', runner };
  }
  return undefined;
}

/**
 * Refuses to move the state to a format that the GitHub workflow cannot read, since every sync would then fail and no
 * question would be posted. Returns a warning where the workflow's version cannot be known.
 */
export async function requireWorkflowReads(store: Store, format: number): Promise<string[]> {
  const installed = await installedWorkflow(store);
  if (!installed) return [];
  const { branch, workflow, runner } = installed;
  const action = !workflow.includes(RUNNER_PATH) && /\buses: *['"]?(?!actions\/)([^\s'"]+)/.exec(workflow)?.[1];
  if (action) {
    return [
      `The state is now in format ${format}. The workflow on ${branch} uses ${action}: if that release is too old to read it, every sync fails until you name a newer one with "loopx github setup --uses".`,
    ];
  }
  if (runner === undefined || formatReadBy(runner) >= format) return [];
  throw refused(
    'runner_too_old',
    `This write needs format ${format} of the state, which ${RUNNER_PATH} on ${branch} is too old to read, so GitHub would fall silent. Nothing was written. Update that file on that branch, and run the command again.`,
    'loopx github setup',
    'git add .github && git commit -m "Update the loopx workflow"',
    'git push',
  );
}
