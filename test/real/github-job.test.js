// One agent job, started as its workflow starts it but without act, which cannot cancel a run.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { load } from 'js-yaml';
import { expect, it, onTestFinished } from 'vitest';
import { BOT } from '../github/stand-in/index.ts';
import { until } from '../run/support.js';
import { startPlatform } from './github-actions/platform.js';

/** Starts job 1 of the latest dispatch, on a machine that has never run anything. `flags` replace the workflow's. */
function startJob(platform, flags) {
  const { world, actions } = platform;
  const { inputs, run } = actions.dispatched.at(-1);
  const { dir: cwd } = world.clone('--depth 1');
  const { steps } = load(readFileSync(join(cwd, '.github/workflows/loopx-agent.yml'), 'utf8')).jobs.agent;
  const step = steps.at(-1);
  const { dir: agent } = world.at('agent').write({ checkout: cwd });
  const env = {
    ...platform.jobEnvironment('loopx-agent.yml'),
    ...{ PATH: agent + delimiter + process.env.PATH, HOME: world.at(`runner-${world.count}`).write({ x: '' }).dir },
    ...{ GITHUB_ACTIONS: 'true', GITHUB_WORKSPACE: cwd, SCRIPT_FOLDER: agent, ANTHROPIC_API_KEY: 'key-of-the-model' },
    ...{ LOOPX_PROGRAM: step.env.LOOPX_PROGRAM, LOOPX_DISPATCH: inputs.dispatch, LOOPX_JOB: '1' },
    GIT_CONFIG_NOSYSTEM: '1',
    // The hanging agent shares its own folder with the test.
    ...(existsSync(join(agent, 'hang')) && { LOOPX_SANDBOX: 'off' }),
  };
  const child = spawn('sh', ['-c', step.run.replace(/--max-time \S+/, (usual) => flags ?? usual)], { cwd, env });
  onTestFinished(() => void child.kill('SIGKILL'));
  let output = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (text) => (output += text));
  run.result = 'in_progress';
  return { child, run, ended: once(child, 'close').then(([code]) => ({ code, output })) };
}

async function setUp(files, flags) {
  const platform = await startPlatform(files);
  const { repo, github } = platform;
  await repo.with(github.env('owner')).ok('github setup', flags);
  repo.push({}, 'Try loopx');
  return { platform, ...platform, sync: () => repo.with(github.env()).ok('github sync') };
}

async function withHangingAgent() {
  const made = await setUp(
    { 'check.js': '' },
    '--notify maintainer --label loopx --budget 5 --with claude --test true',
  );
  const { world, github, sync } = made;
  github.openIssue({ parent: github.openIssue({ labels: ['loopx'] }) });
  world.at('agent').write({ hang: '' });
  await sync();
  const saved = () => world.remote.git('show loopx/work/issue-1/issue-2:half.txt');
  return { ...made, saved, isHanging: () => existsSync(join(world.at('agent').dir, 'hanging')) };
}

it('a cancelled job pushes its unfinished work, and the next sync replaces it', async () => {
  const { platform, repo, actions, sync, saved, isHanging } = await withHangingAgent();
  const { child, run, ended } = startJob(platform);
  await Promise.race([until(isHanging), ended]);
  child.kill('SIGINT');
  expect(isHanging(), (await ended).output).toBe(true);
  expect(saved()).toBe('Half done');
  run.result = 'cancelled';
  await sync();
  expect([await repo.states(), actions.dispatched.length]).toEqual([{ 'issue-2': 'ready' }, 2]);
});

it('at its time limit a job pushes its unfinished work, and starts its successor', async () => {
  const { platform, actions, saved } = await withHangingAgent();
  const { code, output } = await startJob(platform, '--max-time 30s').ended;
  expect([code, actions.dispatched.length], output).toEqual([0, 2]);
  expect(saved()).toBe('Half done');
});

it("the manual's five-minute check does what it says", async () => {
  const page = readFileSync(new URL('../../docs/github-actions.md', import.meta.url), 'utf8');
  const [, script, config, flags] =
    /<<'END'\n([\s\S]*?\n)END\n.*echo '(.*)' > .loopx\/config.yaml\nloopx init\nloopx github setup (.*)/.exec(page);
  const files = { 'agent.sh': script, '.loopx/config.yaml': config };
  const { platform, world, repo, github, sync } = await setUp(files, flags.replace('YOUR_LOGIN', 'maintainer'));
  const work = async () => {
    await sync();
    const { code, output } = await startJob(platform).ended;
    for (const { run } of platform.actions.dispatched) run.result = 'success';
    expect(code, output).toBe(0);
    return output;
  };
  github.openIssue({ title: 'Write two files', body: 'a.txt and b.txt', labels: ['loopx'] });
  const first = await work();
  const mentioned = github.commentsOn(1, BOT).filter((comment) => github.notified(comment).includes('maintainer'));
  expect(mentioned, first).toMatchObject([{ body: expect.stringContaining('Does this reach you?') }]);
  github.comment(1, 'maintainer', '/loopx approve it works');
  const second = await work();
  expect(github.threads[1]?.body, second).toContain('Closes #1');
  github.comment(2, 'maintainer', '/loopx fix Add a third file');
  await work();
  github.comment(2, 'maintainer', '/loopx merge');
  // A pull request with no CI is not merged in its first minute.
  world.advance({ minutes: 2 });
  await sync();
  expect(world.remote.git('ls-tree --name-only main')).toMatch(/a.txt\n.*b.txt\nrepair-2-1.txt/s);
  expect([!!github.thread(1).closed, (await repo.ok('goal show --goal-id issue-1')).goal.status]).toEqual([
    true,
    'closed',
  ]);
});
