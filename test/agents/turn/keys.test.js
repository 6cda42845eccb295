// The variables with which a host is started.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { presetOf } from '../../../src/agents/catalog.ts';
import { confinementOf } from '../../../src/agents/turn/confinement.ts';
import { runAgentTurn } from '../../../src/agents/turn/run.ts';
import { agentFailure, stallMsOf } from '../../../src/engine/agent/run-agent.ts';
import { Launcher } from '../../../src/exec/launcher.ts';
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

const MODEL_KEYS = 'ANTHROPIC_API_KEY OPENAI_API_KEY GEMINI_API_KEY CEREBRAS_API_KEY';
const AWS = 'AWS_ACCESS_KEY_ID AWS_SECRET_ACCESS_KEY';
const GOOGLE = 'GOOGLE_APPLICATION_CREDENTIALS';
const DECOYS = `${MODEL_KEYS} ${AWS} ${GOOGLE} OWN_KEY CURSOR_API_KEY HF_TOKEN DB_PASSWORD STRIPE_API_KEY
  GOOGLE_CLIENT_SECRET GOOGLE_MAPS_API_KEY OPENAI_ADMIN_KEY ANTHROPIC_ADMIN_API_KEY GH_TOKEN`.split(/\s+/);

/** Which of the decoys an agent gets. Keys of `set` with a slash are files in the home folder, and the others variables. */
function keysOf(spec, set = {}) {
  const { cwd: HOME } = scratchTurn();
  const env = { HOME, ...Object.fromEntries(DECOYS.map((name) => [name, 'decoy'])) };
  for (const [name, value] of Object.entries(set)) {
    if (!name.includes('/')) env[name] = value;
    else {
      mkdirSync(dirname(join(HOME, name)), { recursive: true });
      writeFileSync(join(HOME, name), typeof value === 'string' ? value : JSON.stringify(value));
    }
  }
  const launcher = new Launcher({ env, withhold: { modelKeys: [] } });
  const given = launcher.environment({ role: 'agent', ...confinementOf(spec, env), keep: spec.keep });
  return DECOYS.filter((name) => name in given).join(' ');
}

const CODEX_CONFIG = `[model_providers.own]\r\nenv_key = "OWN_KEY"\r\n[mcp_servers.db]\r\nenv_vars = ["DB_PASSWORD"]`;
const OPENCODE_CONFIG = {
  provider: { own: { options: { apiKey: '{env:OWN_KEY}' } } },
  disabled_providers: ['amazon-bedrock'],
  mcp: { db: { environment: { PASSWORD: '{env:DB_PASSWORD}' } } },
};

test.each([
  [{ preset: 'claude' }, {}, 'ANTHROPIC_API_KEY'],
  [{ preset: 'claude' }, { CLAUDE_CODE_USE_BEDROCK: '1' }, `ANTHROPIC_API_KEY ${AWS}`],
  [{ preset: 'claude' }, { CLAUDE_CODE_USE_BEDROCK: '0' }, 'ANTHROPIC_API_KEY'],
  [
    { preset: 'claude' },
    { '.claude/settings.json': { env: { CLAUDE_CODE_USE_VERTEX: '1' } } },
    `ANTHROPIC_API_KEY ${GOOGLE}`,
  ],
  [{ preset: 'claude' }, { '.claude/settings.json': { apiKeyHelper: 'echo $OWN_KEY' } }, 'ANTHROPIC_API_KEY OWN_KEY'],
  [{ preset: 'claude', keep: ['DB_PASSWORD'] }, {}, 'ANTHROPIC_API_KEY DB_PASSWORD'],
  [{ preset: 'codex' }, { '.codex/config.toml': CODEX_CONFIG }, 'OPENAI_API_KEY OWN_KEY'],
  [{ preset: 'gemini' }, {}, 'GEMINI_API_KEY'],
  [{ preset: 'gemini' }, { GOOGLE_GENAI_USE_VERTEXAI: 'true' }, `GEMINI_API_KEY ${GOOGLE}`],
  [{ preset: 'copilot' }, {}, ''],
  [{ preset: 'opencode' }, { '.config/opencode/opencode.json': OPENCODE_CONFIG }, `${MODEL_KEYS} OWN_KEY`],
  [{ preset: 'opencode', model: 'amazon-bedrock/m' }, {}, `${MODEL_KEYS} ${AWS}`],
  [{ preset: 'pi' }, { '.pi/agent/settings.json': { defaultProvider: 'huggingface' } }, `${MODEL_KEYS} HF_TOKEN`],
  [{ preset: 'pi' }, { '.pi/agent/models.json': { own: { apiKey: '$OWN_KEY' } } }, `${MODEL_KEYS} OWN_KEY`],
  [{ run: 'claude -p' }, {}, 'ANTHROPIC_API_KEY'],
  [{ acp: 'npx @agentclientprotocol/codex-acp' }, {}, 'OPENAI_API_KEY'],
  [{ argv: ['node', 'agent.js'] }, {}, MODEL_KEYS],
  [{ argv: ['cursor-agent', '-p'] }, {}, `${MODEL_KEYS} CURSOR_API_KEY`],
  [{ run: 'aider --model bedrock/m' }, {}, `${MODEL_KEYS} ${AWS}`],
  [{ run: 'agent --key "$OWN_KEY" --forge "$GH_TOKEN"' }, {}, `${MODEL_KEYS} OWN_KEY`],
])('%j with %j gets only the keys that its model needs', (spec, set, keys) => {
  expect(keysOf(spec, set)).toBe(keys);
});

test('Claude Code reaches Bedrock also where only its settings say so', () => {
  const settings = JSON.stringify({ env: { CLAUDE_CODE_USE_BEDROCK: '1', AWS_REGION: 'eu-west-1' } });
  expect(presetOf('claude').needs.modelHosts({}, () => settings)).toContain('bedrock-runtime.eu-west-1.amazonaws.com');
});

async function failureOf(script, more) {
  const turn = scratchTurn({}, more);
  return agentFailure(await runAgentTurn({ run: script }, turn), turn.log).message;
}

test('an agent that fails for want of a withheld variable is told how to get it', async () => {
  const more = { env: { OWN_KEY: 'decoy', DB_PASSWORD: 'decoy' }, withhold: { modelKeys: [] } };
  expect(await failureOf('env | grep OWN_ || { printf "%s_KEY is not set" OWN; exit 1; }', more)).toMatch(
    /not set \(loopx withholds OWN_KEY\. .* agent\.env/,
  );
});

test.each([
  ['after long lines', 'for n in 1 2 3 4 5 6 7; do printf "%0500d\\n" 0; done; echo "Error: the cause"'],
  ['at the end of one long line', 'printf "%09000d" 0; echo "Error: the cause"'],
  ['before a long last line', 'printf "%0900d\\nError: the cause\\n%0900d\\n" 0 0'],
])("a crashed agent's cause is quoted when it comes %s", async (_where, script) => {
  const message = await failureOf(`${script}; exit 1`);
  expect([message.includes('Error: the cause'), message.length < 500], message).toEqual([true, true]);
});

test('a host that prints only at its end is not stopped for silence, unless the user has set a limit', () => {
  const [silent, other] = [{ preset: 'dsh' }, { preset: 'claude' }];
  expect([stallMsOf(silent), stallMsOf(silent, '1m'), stallMsOf(other)]).toEqual([undefined, 60_000, 600_000]);
});
