// Each real host through `runAgentTurn`, with an empty environment, a scratch home and a scripted model on loopback.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { presetOf } from '../../src/agents/catalog.ts';
import { runAgentTurn } from '../../src/agents/turn/run.ts';
import { Launcher } from '../../src/exec/launcher.ts';
import { BIN, project } from '../support/world.js';
import { inSteps, inThreeHours, mcpCall, shellCall, writeCall } from './hosts/replies.js';
import { realHost } from './hosts/stage.js';

const CHECK = 'npm test';
const OTHER_CHECK = 'CI=1 node --no-warnings check.js "last" && sh -n empty.sh';
const FILES = {
  'package.json': JSON.stringify({ scripts: { test: 'node check.js', other: 'node check.js other' } }),
  'empty.sh': '',
  'check.js': "require('fs').copyFileSync('a.txt', process.argv[2] ?? 'checked');",
};
const ALL_TOKENS = { input_tokens: 1000, output_tokens: 100 };

/**
 * What each way of starting a host is expected to do. `tokens` and `reset`: it reports them. `mcp`: it takes our
 * server. `asks`: it refuses a command that is not allowed. `cost` is that of one answer, at the model's prices.
 */
const AGENTS = {
  claude: { spec: { preset: 'claude' }, cost: 0.003, tokens: true, reset: true, mcp: true, asks: true },
  codex: { spec: { preset: 'codex' }, tokens: true, reset: true, mcp: true, readOnlyGit: true },
  // This preset speaks ACP.
  gemini: { spec: { preset: 'gemini' }, tokens: true, mcp: true, asks: true },
  copilot: { spec: { preset: 'copilot' }, mcp: true, asks: true },
  opencode: { spec: { preset: 'opencode' }, cost: 0.0045, tokens: true },
  opencode2: { spec: { preset: 'opencode2' }, cost: 0.0045, tokens: true, reset: true },
  pi: { spec: { preset: 'pi' }, cost: 0.0045, tokens: true },
  'claude over ACP': {
    spec: { acp: ['claude-agent-acp'] },
    cost: 0.003,
    tokens: true,
    reset: true,
    mcp: true,
    asks: true,
  },
  'codex over ACP': { spec: { acp: ['codex-acp'] }, tokens: true, reset: true, mcp: true, readOnlyGit: true },
  'copilot over ACP': { spec: { acp: 'copilot --acp' }, tokens: true, asks: true },
  'opencode over ACP': { spec: { acp: 'opencode acp' }, cost: 0.0045, mcp: true },
};

/** A work tree that the host has never seen, and a turn in it. */
async function prepared(name, spec) {
  const adapter = Array.isArray(spec.acp) ? spec.acp[0] : undefined;
  const { model, env, home } = await realHost(name.split(' ')[0], { adapter });
  model.tokens = { input: 1000, output: 100 };
  const { repo } = await project({ files: FILES });
  const shared = join(home, 'shared');
  mkdirSync(shared);
  const progress = [];
  const turn = {
    ...{
      prompt: 'Make a.txt.',
      cwd: repo.dir,
      launcher: new Launcher({ env }),
      log: join(home, 'log'),
      timeoutMs: 200_000,
    },
    ...{
      checks: [CHECK, OTHER_CHECK],
      allow: [],
      writableFolders: [shared],
      onProgress: (each) => progress.push(each),
    },
    mcpServer: { command: process.execPath, args: [BIN, 'mcp'], env: { LOOPX_GOAL_ID: 'ship' } },
  };
  const run = (steps, more) => {
    model.script = inSteps(steps);
    return runAgentTurn(spec, { ...turn, ...more });
  };
  const log = () => `${readFileSync(turn.log, 'utf8').slice(-3000)}\n${model.calls.at(-1)?.results.join('\n')}`;
  return { model, repo, home, shared, progress, run, log };
}

const write = (folder, name) => (request) => writeCall(request, join(folder, name), 'made\n');
const shell = (command) => (request) => shellCall(request, command);

describe.for(Object.entries(AGENTS))('%s', ([name, { spec, cost, tokens, reset, mcp, asks, readOnlyGit }]) => {
  test('edits, runs the check and loopx, commits, and is billed', async () => {
    const { model, repo, shared, progress, run, log } = await prepared(name, spec);
    const steps = [
      write(repo.dir, 'a.txt'),
      write(shared, 'result.json'),
      shell(CHECK),
      shell(`${CHECK} -- again 2>&1 | tail -5`),
      shell('loopx --version'),
      shell('git add a.txt && git commit -m "Make a.txt"'),
      ...(mcp ? [(request) => mcpCall(request, 'status')] : []),
      (request) => writeCall(request, join(repo.dir, 'Makefile'), 'all:\n'),
      shell(OTHER_CHECK),
      { text: 'Made it.' },
    ];
    const result = await run(steps);
    expect(result, log()).toMatchObject({ ok: true, summary: 'Made it.', denied: [], limit: undefined });
    const made = ['checked', 'again', 'Makefile', 'last']
      .map((file) => join(repo.dir, file))
      .concat(join(shared, 'result.json'));
    expect(made.filter(existsSync), log()).toEqual(made);
    const { results } = model.calls[steps.length - 1];
    expect(results[4]).toContain(execFileSync(process.execPath, [BIN, '--version'], { encoding: 'utf8' }).trim());
    if (mcp) expect(results[6]).toContain('ship');
    expect(repo.git('log -1 --format=%s') === 'Make a.txt', log()).toBe(!readOnlyGit);
    const billed = (each) => expect.closeTo(each * steps.length, 6);
    expect(result.usage).toEqual({
      cost_usd: cost && billed(cost),
      input_tokens: tokens && billed(ALL_TOKENS.input_tokens),
      output_tokens: tokens && billed(ALL_TOKENS.output_tokens),
    });
    if (spec.preset) expect(presetOf(spec.preset).reportsCost).toBe(!!cost);
    expect(progress.some(({ line }) => line?.includes('Made it.'))).toBe(true);
  });

  test('reports a usage limit', async () => {
    const { repo, run, log } = await prepared(name, spec);
    const limitUntil = inThreeHours();
    const result = await run([write(repo.dir, 'a.txt'), { limitUntil }]);
    expect(result, log()).toMatchObject({ ok: false, limit: { message: expect.stringMatching(/limit|quota/) } });
    expect(result.limit.retry_at && Date.parse(result.limit.retry_at)).toEqual(reset && expect.closeTo(limitUntil, -4));
    // Over ACP, OpenCode gives its cost only when a turn ends, and at a limit it has to be stopped.
    expect(result.usage.cost_usd).toBe(name === 'opencode over ACP' ? undefined : cost);
  });

  test.runIf(asks)('copies a file within its work tree, and not out of it', async () => {
    const { repo, home, run, log } = await prepared(name, spec);
    const copies = [join(repo.dir, 'copy.js'), join(home, 'copy.js')];
    await run([...copies.map((path) => shell(`cp check.js ${path}`)), { text: 'Copied.' }]);
    expect(copies.map(existsSync), log()).toEqual([true, false]);
  });

  test.runIf(asks)('refuses and names a command that is not allowed', async () => {
    const { repo, run, log } = await prepared(name, spec);
    writeFileSync(join(repo.dir, 'a.txt'), '');
    const result = await run([shell(`${CHECK} && npm run other`), { text: 'It was refused.' }]);
    expect(result, log()).toMatchObject({ ok: true, denied: [expect.stringContaining('npm run other')] });
    expect(existsSync(join(repo.dir, 'other'))).toBe(false);
  });
});

test.for(['claude', 'claude over ACP'])(
  '%s stops at the cost that it was given, also when it continues',
  async (name) => {
    const { model, run, log } = await prepared(name, AGENTS[name].spec);
    const result = await run([shell('git status')], { maxCostUsd: 0.005 });
    expect(result, log()).toMatchObject({
      ok: false,
      reachedMaxCost: true,
      limit: undefined,
      usage: { cost_usd: 0.006 },
    });
    expect(model.calls).toHaveLength(2);

    const continued = await run([shell('git status')], { maxCostUsd: 0.005, conversation: result.conversation });
    expect(model.calls[2].results, 'it is the same conversation').not.toEqual([]);
    expect(continued, log()).toMatchObject({ ok: false, reachedMaxCost: true });
    expect(model.calls, 'the earlier cost neither adds to the cap nor uses it up').toHaveLength(4);
  },
);

test.for(['claude over ACP', 'gemini'])('%s is cancelled by an abort', async (name) => {
  const { run } = await prepared(name, AGENTS[name].spec);
  const interrupt = new AbortController();
  const neverAnswers = () => new Promise(() => interrupt.abort());
  expect(await run([neverAnswers], { signal: interrupt.signal })).toMatchObject({ ok: false, stopped: 'abort' });
});

test.for([
  'claude --print',
  'claude --print --output-format json',
  'codex exec -',
  'gemini --skip-trust',
  'gemini --skip-trust --output-format stream-json',
  'gemini --skip-trust --output-format json',
  'copilot',
  'opencode2 run --standalone',
  'pi --print',
])('the limit is recognised in a script that runs %s', async (command) => {
  const { run, log } = await prepared(command, { run: `true && ${command}` });
  expect(await run([{ limitUntil: inThreeHours() }]), log()).toMatchObject({
    ok: false,
    limit: { message: expect.any(String) },
  });
});

test.for([
  'claude --print --output-format json',
  'gemini --skip-trust --output-format json',
  'gemini --skip-trust --output-format stream-json',
])('the usage is read from a script that runs %s', async (command) => {
  const { run, log } = await prepared(command, { run: `true && ${command}` });
  expect(await run([{ text: 'Done.' }]), log()).toMatchObject({ ok: true, summary: 'Done.', usage: ALL_TOKENS });
});
