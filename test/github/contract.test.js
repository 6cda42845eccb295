import { afterAll, beforeAll } from 'vitest';
import { locate } from '../../src/forge/github/api/locate.ts';
import { GitHubRepository } from '../../src/forge/github/api/repository.ts';
import { contract } from '../forge/contract.js';
import { World } from '../support/world.js';
import { startGitHub } from './stand-in/index.ts';

let [world, github, site] = [];

beforeAll(async () => {
  world = new World();
  world.home.git('init -q --bare remote.git');
  const repo = world.clone();
  const base = repo.push({ 'README.md': 'A project\n' });
  let time = Date.now();
  github = await startGitHub({ remote: world.remote.dir, now: () => new Date(time) });
  site = {
    repository: new GitHubRepository(locate(undefined, github.env()), github.token()),
    logins: { admin: 'owner', writer: 'writer', stranger: 'stranger' },
    openIssue: (author) => github.openIssue({ author }),
    label: (number, name, login) => github.label(number, name, login),
    editIssue: (number, body) => github.editIssue(number, { body }),
    comment: (number, login, body) => github.comment(number, login, body).id,
    editComment: (id, body) =>
      github.editComment(
        github.comments.find((each) => each.id === id),
        body,
      ),
    branch(name) {
      repo.git(`switch -q -c ${name}`);
      return { base, head: repo.push({ 'work.txt': 'work\n' }) };
    },
    review: (number, login, state, body, remark) => github.review(number, login, state, body, [remark]),
    status: (commit, context, state) => github.status(commit, context, state),
    later() {
      time += 2000;
    },
  };
});

afterAll(async () => {
  await github.stop();
  world.remove();
});

contract(() => site);
