import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { BOT } from '../github/stand-in/index.ts';
import { CONFIG, EXAMPLE } from '../support/world.js';
import { ACTION, startPlatform } from './github-actions/platform.js';

const STORY_MS = 1_200_000;
const AGENT_WORKFLOW = '.github/workflows/loopx-agent.yml';
const FILES = { '.github/workflows/ci.yml': 'name: CI\non: pull_request\n', 'check.js': '' };

/** Sets a repository up as the manual says, with a step of the user's own that provides the agent. */
async function withAgents(flags = '') {
  const platform = await startPlatform(FILES);
  const { world, repo, github } = platform;
  const owner = repo.with(github.env('owner'));
  repo.write({ '.loopx/config.yaml': `sandbox: { write: [${platform.notes}] }\n` });
  await owner.ok(
    'github setup --notify maintainer --label loopx --budget 5 --with claude -j 2 --test "node check.js"',
    flags,
  );
  const { dir } = world.at('agent');
  const step = `- run: echo "${dir}" >> "$GITHUB_PATH" && echo "SCRIPT_FOLDER=${platform.notes}" >> "$GITHUB_ENV" && pwd > "${platform.notes}/checkout"`;
  const text = readFileSync(join(repo.dir, AGENT_WORKFLOW), 'utf8');
  repo.write({ [AGENT_WORKFLOW]: text.replace(/- uses: actions\/setup-node.*(\n {8}.*)*/, () => step) });
  await owner.ok('github setup');
  repo.push({}, 'Add the loopx workflows');
  const label = () => {
    const number = github.openIssue({
      title: 'Add a JSON format',
      body: 'Like `$(this)`, please.',
      author: 'stranger',
    });
    github.label(number, 'loopx');
    const issue = { number, body: '', labels: [{ name: 'loopx' }] };
    return platform.fire('issues', { action: 'labeled', label: { name: 'loopx' }, issue });
  };
  const say = (thread, body) => {
    github.comment(thread, 'maintainer', body);
    return platform.fire('issue_comment', { action: 'created', comment: { body } });
  };
  const logs = () => platform.runs.flatMap(({ output }) => output.match(/^.* {3}\| .*/gm) ?? []).join('\n');
  const posted = (thread, text) => github.commentsOn(thread, BOT).filter(({ body }) => body.includes(text));
  return Object.assign(platform, { label, say, logs, posted });
}

it.for([
  ['the bundled runner', ''],
  ['action.yml', `--uses ${ACTION}`],
])('act runs the sync workflows with %s, from comment to commit', async ([, flags]) => {
  const platform = await startPlatform({ '.loopx/config.yaml': CONFIG });
  const { repo, github } = platform;
  await repo.ok('goal apply', repo.plan(EXAMPLE));
  await repo.ok('github setup --notify maintainer', flags);
  repo.push({}, 'Add the workflow');

  await platform.fire('schedule', {}, 'loopx-schedule.yml');
  const question = github.comments.find(({ body }) => body.startsWith('<!-- loopx:ask '));
  expect(github.notified(question)).toEqual(['maintainer']);

  const { body } = github.comment(1, 'maintainer', '/LoopX answer code because it is short');
  await platform.fire('issue_comment', { action: 'created', comment: { body } });
  expect((await repo.ok('gate show g')).gate.answer).toMatchObject({ choice: 'code', note: 'because it is short' });
});

it('events that cannot matter start no job', async () => {
  const platform = await withAgents();
  const pull_request = { head: { repo: { full_name: platform.github.name } }, base: { ref: 'main' } };
  const issue = { body: 'A bug', labels: [{ name: 'bug' }] };
  for (const [event, payload, starts] of [
    ['issue_comment', { comment: { body: 'Nice work' } }],
    ['issue_comment', { comment: { body: '/loopx help' }, sender: { type: 'Bot' } }],
    ['issues', { action: 'labeled', label: { name: 'bug' }, issue: { ...issue, labels: [{ name: 'loopx' }] } }],
    ['issues', { action: 'closed', issue }],
    ['issues', { action: 'closed', issue: { ...issue, labels: [{ name: 'LoopX' }] } }, true],
    ['pull_request', { action: 'opened', pull_request: { ...pull_request, head: { repo: { full_name: 'a/fork' } } } }],
    ['pull_request', { action: 'opened', pull_request, sender: { login: 'dependabot[bot]' } }],
    ['pull_request', { action: 'closed', pull_request: { ...pull_request, merged: true } }],
    ['pull_request', { action: 'closed', pull_request: { ...pull_request, merged: false } }, true],
    ['workflow_run', { workflow_run: { event: 'schedule' } }],
    ['status', { state: 'pending' }],
  ]) {
    const requests = await platform.github.during(() => platform.fire(event, payload));
    expect(requests.length > 0, JSON.stringify([event, payload])).toBe(!!starts);
  }
});

it('a labelled issue becomes a merged pull request, with no machine but Actions', { timeout: STORY_MS }, async () => {
  const platform = await withAgents();
  const { world, repo, github, label, say, logs, posted } = platform;
  platform.secrets.ANTHROPIC_API_KEY = 'key-of-the-model';
  const agentRuns = (runs) => runs.filter(({ workflow }) => workflow === 'loopx-agent.yml');
  const ciEnds = (pr, result, log) => {
    github.run(pr, 'CI', result, { jobs: [{ name: 'test', result, log }] });
    return platform.fire('workflow_run', { action: 'completed', workflow_run: { event: 'pull_request' } });
  };

  await label();
  const [plan, ...first] = platform.turns;
  expect(plan, logs()).toMatchObject({ kind: 'replan', packet: expect.stringContaining('Like `$(this)`, please.') });
  expect(first.map(({ todo }) => todo).sort(), logs()).toEqual(['errors', 'format']);
  expect(first.map(({ job }) => job).sort()).toEqual(['1', '2']);
  const questions = posted(1, 'loopx:ask ');
  expect(
    questions.map((each) => github.notified(each)),
    logs(),
  ).toEqual([['maintainer']]);
  expect(agentRuns(await platform.fire('schedule', {}, 'loopx-schedule.yml'))).toEqual([]);

  await say(1, '/loopx answer code because it is short');
  const pr = github.threads.find(({ pull }) => pull)?.number;
  expect(pr && github.thread(pr).body, logs()).toContain('Closes #1');

  await ciEnds(pr, 'failure', '2027-01-01T00:00:00.0000000Z AssertionError: no newline\n');
  expect(platform.turns.find(({ todo }) => todo?.startsWith('repair'))?.packet, logs()).toContain('no newline');
  expect(agentRuns(await ciEnds(pr, 'success'))).toEqual([]);

  const [turns, moved] = [platform.turns.length, repo.push({ 'other.txt': '' })];
  expect(agentRuns(await platform.fire('push', { ref: 'refs/heads/main' })), logs()).toHaveLength(1);
  expect(world.remote.git('grep -h tried_base: loopx/state'), logs()).toContain(moved);
  expect(platform.turns).toHaveLength(turns);

  github.review(pr, 'maintainer', 'APPROVED');
  const pull_request = { head: { repo: { full_name: github.name } } };
  await platform.fire('pull_request_review', { action: 'submitted', pull_request });
  expect(github.thread(pr).closed).toBeUndefined();
  await say(pr, '/loopx merge');

  expect(github.thread(1).closed, logs()).toBeDefined();
  expect((await repo.ok('goal show --goal-id issue-1')).goal, logs()).toMatchObject({
    status: 'closed',
    outcome: 'achieved',
  });
  const files = world.remote.git('ls-tree --name-only main').split('\n');
  expect(files).toEqual(
    expect.arrayContaining(['format.txt', 'errors.txt', 'docs.txt', expect.stringMatching(/^repair/)]),
  );
  expect(github.threads).toHaveLength(2);
  expect(platform.runs.filter(({ code }) => code !== 0)).toEqual([]);
  await repo.ok('verify');

  const credentials = [...platform.tokens].flatMap((token) => [token, btoa(`x-access-token:${token}`)]);
  for (const turn of platform.turns) {
    expect(turn).toMatchObject({
      seesCheckout: false,
      reachesRemote: false,
      env: { ANTHROPIC_API_KEY: 'key-of-the-model' },
    });
    expect(credentials.filter((each) => JSON.stringify(turn).includes(each))).toEqual([]);
    expect(Object.keys(turn.env).filter((name) => /^GITHUB_(ENV|PATH)$|OAUTH_TOKEN/.test(name))).toEqual([]);
  }
});

it('with no key, one question names the real error, and no further job starts', { timeout: STORY_MS }, async () => {
  const { label, logs, posted, actions } = await withAgents(`--uses ${ACTION}`);
  await label();
  expect(posted(1, 'loopx:ask '), logs()).toMatchObject([{ body: expect.stringContaining('Not logged in') }]);
  expect(actions.dispatched.length).toBeLessThanOrEqual(3);
});
