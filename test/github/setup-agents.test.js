import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { load } from 'js-yaml';
import { expect, it } from 'vitest';
import { agentWorkflow } from '../../src/forge/github/setup/agent-workflow.ts';
import { ownPartsOf, requireNothingLost } from '../../src/forge/github/setup/own-parts.ts';
import { scene } from './scene.js';
import { actionsOf } from './stand-in/actions.ts';

const AGENT = '.github/workflows/loopx-agent.yml';
const CONFIG = '.loopx/config.yaml';
const read = (repo, path) => readFileSync(join(repo.dir, path), 'utf8');

it('setup edits the config, pushes the program, and says what is left to do; later it keeps what the user added', async () => {
  const files = { [CONFIG]: '\ufeff# Ours\r\nmax_turns: 4\r\n', 'test/a.js': '' };
  const { world, repo, github } = await scene({ notify: false, files, plan: null });
  const owner = repo.with(github.env('owner'));
  const flags = '--notify owner --label loopx --budget 5 --with Claude -j 3 --test "npm test" --setup "npm ci"';
  const setup = await owner.ok(`github setup ${flags} --runs-on ubuntu-slim`);
  expect(setup).toMatchObject({
    github: { label: 'loopx' },
    jobs: 3,
    notes: [expect.stringContaining('--app'), expect.stringContaining('Agents run on ubuntu-latest')],
  });
  expect(setup.next.slice(0, 2)).toEqual([
    expect.stringContaining('can_approve_pull_request_reviews=true'),
    'gh secret set ANTHROPIC_API_KEY',
  ]);
  expect(actionsOf(github).labels).toEqual(['loopx']);
  expect(read(repo, CONFIG)).toMatch(/^# Ours\r\nmax_turns: 4\r\n/);
  expect(load(read(repo, CONFIG))).toMatchObject({
    checks: { test: { run: 'npm test' } },
    setup: { run: 'npm ci' },
    agent: { with: ['claude'] },
    budget_usd: 5,
    github: { jobs: 3, runs_on: ['ubuntu-slim'] },
  });
  const { agent, sync } = load(read(repo, AGENT)).jobs;
  expect([agent['runs-on'], sync['runs-on']]).toEqual(['ubuntu-latest', 'ubuntu-slim']);
  expect(agent.steps.find(({ id }) => id === 'loopx-sandbox').run).toMatch(/bubblewrap socat\n.*userns=0\n$/);
  expect(agent.steps.at(-1).env.CLAUDE_CODE_OAUTH_TOKEN).toContain('secrets.CLAUDE_CODE_OAUTH_TOKEN');
  const { LOOPX_PROGRAM } = agent.steps.at(-1).env;
  expect(world.remote.git(`ls-tree --name-only refs/loopx/programs/${LOOPX_PROGRAM}`).split('\n')).toContain('cli.cjs');
  expect(await owner.ok('github setup')).toMatchObject({ changed: false, files: [] });

  const added = read(repo, AGENT).replace(/ {6}# Your steps start.*\n/, '$&      - run: make tools # Mine\n');
  repo.write({ [AGENT]: added.replaceAll('\n', '\r\n') });
  expect((await owner.ok('github setup --with codex --app helper')).github.posters).toContain('helper[bot]');
  expect(read(repo, AGENT)).toContain('\n      - run: make tools # Mine\n');
  const { env, run } = load(read(repo, AGENT)).jobs.agent.steps.at(-1);
  expect(Object.keys(env).filter((name) => name.endsWith('_KEY'))).toEqual(['CODEX_API_KEY', 'OPENAI_API_KEY']);
  expect([env.GITHUB_TOKEN, run]).toEqual([expect.stringContaining('loopx-app'), expect.stringMatching(/ 50m$/)]);
});

it('over the runner of an older release, setup writes the files and the label', async () => {
  const files = { '.github/loopx/runner.cjs': '// An older release.\n' };
  const { repo } = await scene({ notify: false, files, plan: null });
  expect((await repo.ok('github setup --label loopx --budget 5')).github.label).toBe('loopx');
  repo.push({});
  expect((await repo.text('github setup')).out).toMatch(/No agent runs on Actions.*loopx run --all/);
});

const fresh = (own) => agentWorkflow({ program: 'abc', installs: [], secrets: [], own });

it.for([
  ['a step', (text) => text.replace('      - id: loopx-run', '      - run: mine\n$&'), /the step "mine"/],
  ['a setting', (text) => text.replace('    strategy:', '    container: node\n$&'), /sets "container"/],
  ['a missing mark', (text) => text.replace('# Your steps start', '# Steps start'), /lacks the line/],
  ['broken YAML', (text) => text.replace('jobs:\n  agent', 'jobs: [\n  agent'), /not valid YAML/],
])('%s outside the marked places is never overwritten', ([, edit, message]) => {
  const old = edit(fresh());
  expect(() => requireNothingLost(old, fresh(ownPartsOf(old)))).toThrow(message);
});

it('the marked places survive a formatter that indents differently', () => {
  const own = { settings: ['services:', '  db: { image: postgres }'], steps: ['- run: make'] };
  const old = fresh(own).replace(/^(?= {2})/gm, '  ');
  expect(load(fresh(ownPartsOf(old)))).toEqual(load(fresh(own)));
});
