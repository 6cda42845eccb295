// Counts the requests of an idle sync to a real Gitea. Git goes to a folder, since only the API is counted.
import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { GITEA, startGitea, WITHOUT_GITEA } from '../test/gitea/server.js';
import { env, folder, git, loopx, root } from './measure.js';

const GOALS = 50;
const CONFIG = JSON.stringify({ checks: { test: { run: 'true' } }, budget_usd: 100 });

async function idleSync(gitea) {
  const as = await gitea.repository('idle');
  await as('maintainer', 'POST', 'contents/.loopx/config.yaml', { content: btoa(CONFIG) });
  const remote = folder('gitea/remote.git');
  git(remote, ['clone', '-q', '--bare', gitea.remote('idle'), '.']);
  const url = `${gitea.url}/maintainer/idle.git`;
  const clone = (name) => {
    const cwd = join(root, 'gitea', name);
    git(root, ['clone', '-q', '-c', `url.${remote}.insteadOf=${url}`, url, cwd]);
    const options = { cwd, env: { ...env, GITEA_URL: gitea.url, GITEA_TOKEN: gitea.tokens.bot } };
    return (line) => promisify(execFile)(process.execPath, loopx(...line.split(' ')).slice(1), options);
  };
  const first = clone('first');
  await first('init --public');
  await first('gitea setup --notify maintainer --label loopx');
  const labels = (await as('maintainer', 'GET', 'labels')).map(({ id }) => id);
  for (let count = 0; count < GOALS; count++) {
    const { number } = await as('maintainer', 'POST', 'issues', { title: 'A request', body: 'Do it', labels });
    // With these, no one page holds all comments.
    for (const body of ['Me too', 'Any news?']) await as('stranger', 'POST', `issues/${number}/comments`, { body });
  }
  await first('gitea sync');
  const fresh = clone('fresh');
  const { length } = await gitea.during(() => fresh('gitea sync'));
  const goals = JSON.parse((await fresh('status --json')).stdout).goals.length;
  return {
    work: `An idle sync with Gitea in a fresh clone, with ${goals} Goals made from issues`,
    measured: `${length} requests`,
    target: 'at most 10',
    ok: goals === GOALS && length <= 10,
  };
}

export default async () => {
  if (!GITEA) return [{ work: 'An idle sync with Gitea', measured: WITHOUT_GITEA, target: 'at most 10', ok: false }];
  const gitea = await startGitea();
  return [await idleSync(gitea).finally(() => gitea.stop())];
};
