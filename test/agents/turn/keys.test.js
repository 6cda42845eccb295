// The variables with which a host is started.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { expect, test } from 'vitest';
import { runAgentTurn } from '../../../src/agents/turn/run.ts';
import { fresh, planFile, run } from '../../run/support.js';
import { scratchTurn } from './turn.js';

const RECORDS = `require('fs').writeFileSync('env', JSON.stringify(process.env));`;

async function environmentOf(program, env, files = {}) {
  const { cwd: HOME } = scratchTurn();
  mkdirSync(join(HOME, '.codex'));
  for (const [name, text] of Object.entries(files)) writeFileSync(join(HOME, '.codex', name), text);
  const turn = scratchTurn({ [program]: RECORDS }, { env: { HOME, ...env } });
  await runAgentTurn({ preset: program }, turn);
  return JSON.parse(readFileSync(join(turn.cwd, 'env'), 'utf8'));
}

test.each([
  ['nothing else', {}, {}, 'open'],
  ['a key of its own', { CODEX_API_KEY: 'own' }, {}, 'own'],
  ['a login', {}, { 'auth.json': '{}' }, undefined],
  ['another provider', {}, { 'config.toml': 'model_provider = "other"' }, undefined],
])('Codex with OPENAI_API_KEY and %s', async (_what, env, files, key) => {
  expect((await environmentOf('codex', { OPENAI_API_KEY: 'open', ...env }, files)).CODEX_API_KEY).toBe(key);
});

test('Gemini is not told that it runs on Actions, where it would keep variables from its commands', async () => {
  const env = await environmentOf('gemini', { GITHUB_SHA: 'abc', PROJECT_MODE: 'test' });
  expect([env.GITHUB_SHA, env.PROJECT_MODE]).toEqual([undefined, 'test']);
});

test("with both a key and a subscriber's token, a run says which one pays", async () => {
  const { repo } = fresh({ config: {} });
  const { cwd } = scratchTurn({ claude: 'console.log("2.1.358")' });
  const both = { PATH: cwd + delimiter + process.env.PATH, ANTHROPIC_API_KEY: 'a', CLAUDE_CODE_OAUTH_TOKEN: 'b' };
  const stop = new AbortController();
  const on_event = ({ text }) => text?.includes('runs these commands') && stop.abort();
  const input = { plan: planFile(repo, ['a']), with: ['claude'] };
  const { said } = await run(repo.with(both), input, { signal: stop.signal, on_event });
  expect(said).toContain('Claude Code takes ANTHROPIC_API_KEY, so you pay for each token');
});
