import { inspect } from 'node:util';
import { afterEach, beforeEach, expect, it, vi } from 'vitest';
import { GitHub } from '../../src/forge/github/api/api.ts';
import { checkRuns, statuses } from '../../src/forge/github/api/ci.ts';
import { locate } from '../../src/forge/github/api/locate.ts';
import { mergePull } from '../../src/forge/github/api/merge.ts';
import { tokenVariablesFor } from '../../src/forge/github/token.ts';
import { actionsOf } from './stand-in/actions.ts';
import { BOT, startGitHub } from './stand-in/index.ts';

let github;
let api;
const client = (token) => new GitHub(locate(undefined, github.env()), token);
const failure = (promise) => promise.then(expect.unreachable, (error) => error);

beforeEach(async () => {
  github = await startGitHub();
  api = client(github.token());
  github.openIssue();
});
afterEach(() => github.stop());

it.each([
  ['https://github.com/o/r.git', 'https://api.github.com'],
  ['https://x-access-token:secret@GitHub.com/o/r/', 'https://api.github.com'],
  ['git@github.com:o/r.git', 'https://api.github.com'],
  ['git@github.com-work:o/r', 'https://api.github.com'],
  ['ssh://git@ssh.github.com:443/o/r.git', 'https://api.github.com'],
  ['https://github.corp.example/o/r', 'https://github.corp.example/api/v3'],
  ['https://corp.ghe.com/o/r', 'https://api.corp.ghe.com'],
  ['git@gitlab.example:o/r.git', undefined],
  ['/srv/git/o/r.git', undefined],
  ['C:\\git\\o\\r.git', undefined],
])('the API of %s is %s', (url, root) => {
  expect(locate(url, {})).toEqual(root && { api: root, owner: 'o', repo: 'r' });
});

it.each([
  ['https://api.github.com', {}, 'GITHUB_TOKEN GH_TOKEN'],
  ['https://api.corp.ghe.com', { named: true }, 'GITHUB_TOKEN GH_TOKEN'],
  ['https://a.example/api/v3', { named: true }, 'GH_ENTERPRISE_TOKEN GITHUB_ENTERPRISE_TOKEN GITHUB_TOKEN GH_TOKEN'],
  [
    'https://ghe.example/api/v3',
    { codeApi: 'https://ghe.example/api/v3' },
    'GH_ENTERPRISE_TOKEN GITHUB_ENTERPRISE_TOKEN',
  ],
  ['https://github.com.example/api/v3', { codeApi: 'https://api.github.com' }, ''],
  ['https://github.other.example/api/v3', { codeApi: 'https://ghe.example/api/v3' }, ''],
])('%s, given %j, may get the token in "%s"', (root, facts, variables) => {
  expect(tokenVariablesFor(root, facts).join(' ')).toBe(variables);
});

it('reads roles from the permission endpoint, custom ones and 404 included', async () => {
  github.roles.releaser = 'release-manager';
  github.roles.steward = 'steward';
  github.roles.helper = 'labeller';
  Object.assign(github.baseRoles, { steward: 'maintain', labeller: 'triage' });
  const roles = [];
  for (const login of ['owner', 'maintainer', 'writer', 'releaser', 'triager', 'stranger', 'steward', 'helper'])
    roles.push(await api.role(login));
  expect(roles).toEqual(['admin', 'maintain', 'write', 'write', 'read', 'read', 'maintain', 'read']);
});

it('asks for the newest version of the API, and keeps to the older where a server lacks it', async () => {
  github.versions = ['2026-03-10'];
  expect(await api.issue(1)).toMatchObject({ number: 1 });
  github.versions = ['2022-11-28'];
  const older = client(github.token());
  const requests = await github.during(async () => [await older.issue(1), await older.comments(1)]);
  expect(requests.map(({ status }) => status)).toEqual([400, 200, 200]);
});

it('pages through comments, check runs and statuses', async () => {
  for (let n = 0; n < 205; n++) {
    github.comment(1, 'writer', `${n}`);
    github.check('abc', `job ${n}`, 'success');
    github.status('abc', `context ${n}`, 'success');
  }
  for (const all of [await api.comments(1), await checkRuns(api, 'abc'), await statuses(api, 'abc')]) {
    expect(all).toHaveLength(205);
  }
});

it('repeats a read with its ETag, and sees a change', async () => {
  github.comment(1, 'writer', 'one');
  expect(await api.comments(1)).toEqual(await api.comments(1));
  github.comment(1, 'writer', 'two');
  expect(await api.comments(1)).toHaveLength(2);
  expect(github.requests.map(({ status }) => status)).toEqual([200, 304, 200]);
});

it('sees a new page after a full one that has not changed', async () => {
  for (let n = 0; n < 100; n++) github.comment(1, 'writer', `${n}`);
  expect(await api.comments(1)).toHaveLength(100);
  github.comment(1, 'writer', 'one more');
  expect(await api.comments(1)).toHaveLength(101);
});

const ALL_METHODS = ['merge', 'squash', 'rebase'];

it.for([
  ['merge', 'all are allowed', ALL_METHODS],
  ['squash', 'the settings allow no other', ['squash']],
  ['squash', 'the history must be linear', ALL_METHODS, { type: 'required_linear_history' }],
  [
    'rebase',
    'a ruleset allows no other',
    ALL_METHODS,
    { type: 'pull_request', parameters: { allowed_merge_methods: ['rebase'] } },
  ],
])('merges by %s where %s', async ([method, , mergeMethods, rule]) => {
  Object.assign(github, { mergeMethods });
  if (rule) actionsOf(github).rules.push({ branches: /^main$/, rule });
  const merge = vi.spyOn(github, 'merge');
  const number = github.openPull({ branch: 'work', head: 'abc' });
  expect(await mergePull(api, number, 'abc')).toEqual({ status: 'merged' });
  expect(merge.mock.calls).toEqual([[number, method]]);
});

it('leaves the way to merge to a merge queue, also to one that no ruleset shows', async () => {
  github.hasMergeQueue = true;
  const number = github.openPull({ branch: 'work', head: 'abc' });
  expect(await mergePull(api, number, 'abc')).toEqual({ status: 'enqueued' });
});

it('merges a pull request in a stack only if none is below it', async () => {
  const number = github.openPull({ branch: 'work', head: 'abc' });
  github.pull(number).stack = { base: { ref: 'trunk', sha: 'def' } };
  expect(await mergePull(api, number, 'abc')).toEqual({ status: 'failed', why: expect.stringContaining('stack') });
  github.pull(number).stack.base.ref = 'main';
  expect(await mergePull(api, number, 'abc')).toEqual({ status: 'merged' });
});

it('repeats a read after a 502, but never a create', async () => {
  github.faults.push({ on: /^GET/, status: 502 }, { on: /^POST/, status: 502, after: true });
  expect(await api.issue(1)).toMatchObject({ number: 1 });
  expect(await failure(api.createComment(1, 'once'))).toMatchObject({ code: 'github_failed', exit: 4 });
  expect(github.comments).toHaveLength(1);
});

it('waits out a short rate limit, and gives up on a long one', async () => {
  const short = { 'retry-after': '1' };
  github.faults.push({ on: /^POST/, status: 403, message: 'You have exceeded a secondary rate limit', headers: short });
  expect(await api.createComment(1, 'once')).toMatchObject({ author: BOT, bot: true });
  const long = { 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': '2100000000' };
  github.faults.push({ on: /./, status: 403, message: 'API rate limit exceeded', headers: long });
  expect(await failure(api.user())).toMatchObject({
    code: 'github_rate_limited',
    message: expect.stringContaining('2036'),
  });
});

it('asks nothing more until a secondary limit has ended', async () => {
  const fault = { on: /./, status: 429, message: 'You have exceeded a secondary rate limit' };
  github.faults.push({ ...fault, headers: { 'retry-after': '1' }, times: 2 });
  const codes = [(await failure(api.issue(1))).code, (await failure(api.issue(1))).code];
  expect([codes, github.requests.length]).toEqual([['github_rate_limited', 'github_rate_limited'], 2]);
  await expect.poll(() => api.issue(1), { timeout: 20_000 }).toMatchObject({ number: 1 });
  expect(github.requests).toHaveLength(3);
});

it('names the permission that a token lacks, and never the token', async () => {
  const weak = github.token(BOT, ['issues=read']);
  const error = await failure(client(weak).createComment(1, 'x'));
  expect(error.message).toMatch(/POST \/repos\/example\/project\/issues\/1\/comments.*needs issues=write/);
  expect(inspect(error, { depth: 9 })).not.toContain(weak);
  expect(await failure(client('wrong').issue(1))).toMatchObject({ code: 'github_token_invalid' });
});

it('reports a cut connection as unreachable', async () => {
  github.before = () => false;
  expect(await failure(api.issue(1))).toMatchObject({ code: 'github_unreachable', exit: 4 });
});
