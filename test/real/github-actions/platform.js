// Plays GitHub Actions: act runs the workflows of the default branch, for events and for the stand-in's dispatches.
import { cpSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { load } from 'js-yaml';
import { expect, onTestFinished } from 'vitest';
import { actionsOf } from '../../github/stand-in/actions.ts';
import { BOT, startGitHub } from '../../github/stand-in/index.ts';
import { world as newWorld } from '../../support/world.js';
import { run } from '../github-tools.js';
import { program } from '../installed.js';
import { startGitServer } from './git-server.js';

const PACKAGE = fileURLToPath(new URL('../../..', import.meta.url));
export const ACTION = 'example/git-loopx@v1';

/** Takes the place of actions/checkout, which act would download: a depth-1 clone that holds no credential. */
const checkoutAction = (remote) => `name: checkout
description: A shallow clone
inputs: { ref: { description: The branch }, persist-credentials: { description: Unused } }
runs:
  using: composite
  steps:
    - run: |
        git clone -q --depth 1 --branch "$REF" "file://${remote}" .
        git remote set-url origin "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY"
      shell: bash
      env: { REF: "\${{ inputs.ref }}" }
`;

const SEALED_ACT = [
  ...['--platform', 'ubuntu-latest=-self-hosted', '--no-cache-server', '--action-offline-mode'],
  ...['--container-daemon-socket', '-', '--artifact-server-addr', '127.0.0.1', '--cache-server-addr', '127.0.0.1'],
];

class Platform {
  secrets = {};
  /** Each run that has ended: its workflow, exit code and output. */
  runs = [];
  tokens = new Set();
  #handled = 0;
  #agentRuns = 0;
  /** Act knows no concurrency groups, so the last run of each is kept here. */
  #groups = new Map();
  #live = new Set();

  /** A project with these files on a remote, and with the real clock, as the jobs have. */
  async start(files) {
    const world = newWorld();
    delete world.env.LOOPX_NOW;
    world.remote = world.repo('remote.git', '--bare');
    const repo = world.clone();
    repo.push(files);
    await repo.ok('init');
    const github = await startGitHub({ remote: world.remote.dir });
    const git = await startGitServer(world.remote.dir, github.name, this.tokens);
    onTestFinished(() => Promise.all([github.stop(), git.stop()]));
    world.at('checkout').write({ 'action.yml': checkoutAction(world.remote.dir) });
    for (const path of ['action.yml', 'dist'])
      cpSync(join(PACKAGE, path), join(world.at('action').dir, path), { recursive: true });
    cpSync(new URL('claude.cjs', import.meta.url), join(world.at('agent').dir, 'claude'));
    return Object.assign(this, { world, repo, github, git, actions: actionsOf(github) });
  }

  /** The one folder outside its work tree in which the scripted agent may write. */
  get notes() {
    return this.world.at('notes').write({ README: '' }).dir;
  }

  /** What the scripted agent was given in each of its turns, oldest first. */
  get turns() {
    const dir = this.notes;
    const names = readdirSync(dir).filter((name) => name.endsWith('.json'));
    return names.sort().map((name) => JSON.parse(readFileSync(join(dir, name), 'utf8')));
  }

  /** The environment of a job whose token has only the permissions that its workflow asks for. */
  jobEnvironment(workflow) {
    const [job] = Object.values(load(this.world.remote.git(`show main:.github/workflows/${workflow}`)).jobs);
    const granted = Object.entries(job.permissions).map(([name, level]) => `${name.replace('-', '_')}=${level}`);
    const env = { ...this.github.env(BOT, granted), GITHUB_SERVER_URL: this.git.url };
    this.tokens.add(env.GITHUB_TOKEN);
    return env;
  }

  async #act(workflow, event, payload) {
    const { world, github } = this;
    const { dir: cwd } = world.clone('--depth 1');
    const event_json = JSON.stringify({ ...payload, repository: { default_branch: 'main', full_name: github.name } });
    const { dir: home } = world.at(`runner-${++world.count}`).write({ 'event.json': event_json });
    const { GITHUB_TOKEN, ...env } = this.jobEnvironment(workflow);
    const [checkout] = /actions\/checkout@\w+/.exec(readFileSync(join(cwd, '.github/workflows', workflow), 'utf8'));
    const flags = (flag, values) => Object.entries(values).flatMap(([name, value]) => [flag, `${name}=${value}`]);
    const args = [
      ...[
        event,
        '--eventpath',
        join(home, 'event.json'),
        '--workflows',
        `.github/workflows/${workflow}`,
        ...SEALED_ACT,
      ],
      ...flags('--secret', { GITHUB_TOKEN, ...this.secrets }),
      // Anything that npm or act still wanted to download would fail, or be asked of the stand-in.
      ...flags('--env', { ...env, npm_config_offline: 'true' }),
      `--github-instance=${new URL(github.url).host}`,
      ...flags('--local-repository', { [checkout]: world.at('checkout').dir, [ACTION]: world.at('action').dir }),
    ];
    const sealed = { HOME: home, ACT_DISABLE_VERSION_CHECK: '1', DOCKER_HOST: `unix://${join(home, 'no-docker')}` };
    const result = await run(program('act'), args, { cwd, env: sealed });
    this.runs.push({ workflow, ...result });
    expect(result.output).not.toContain(GITHUB_TOKEN);
    return result;
  }

  #enqueue(groups, work) {
    const done = Promise.all(groups.map((group) => this.#groups.get(group))).then(work);
    for (const group of groups) this.#groups.set(group, done);
    this.#live.add(done);
    done.then(
      () => this.#live.delete(done),
      () => {},
    );
  }

  #sync(workflow, event, payload) {
    this.#enqueue(['sync'], async () => {
      const { code, output } = await this.#act(workflow, event, payload);
      expect(code, output).toBe(0);
    });
  }

  #agents({ workflow, inputs, run }) {
    const numbers = JSON.parse(inputs.jobs);
    this.#enqueue(numbers, async () => {
      run.result = 'in_progress';
      const { code } = await this.#act(workflow, 'workflow_dispatch', { inputs });
      run.result = code === 0 ? 'success' : 'failure';
    });
  }

  /** Sends an event to a sync workflow, and goes on until no run is left. Gives the runs that followed from it. */
  async fire(event, payload = {}, workflow = 'loopx.yml') {
    const before = this.runs.length;
    const { dispatches } = this.github;
    this.#sync(workflow, event, { sender: { type: 'User', login: 'maintainer' }, ...payload });
    while (this.#live.size > 0 || this.#handled < dispatches.length) {
      for (; this.#handled < dispatches.length; this.#handled++) {
        if (dispatches[this.#handled].workflow === 'loopx.yml') this.#sync('loopx.yml', 'workflow_dispatch', {});
        else this.#agents(this.actions.dispatched[this.#agentRuns++]);
      }
      await Promise.race([sleep(100), ...this.#live]);
    }
    return this.runs.slice(before);
  }
}

export const startPlatform = (files) => new Platform().start(files);
