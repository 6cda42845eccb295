// Each real host is asked one more question after it has stopped, against a scripted model on loopback.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runAgentTurn } from '../../src/agents/turn/run.ts';
import { Launcher } from '../../src/exec/launcher.ts';
import { project } from '../support/world.js';
import { realHost } from './hosts/stage.js';

/** `cost` is that of one answer. Copilot CLI reports no tokens, and neither does OpenCode over ACP. */
const AGENTS = {
  claude: { spec: { preset: 'claude' }, cost: 0.003, tokens: true },
  codex: { spec: { preset: 'codex' }, tokens: true },
  gemini: { spec: { preset: 'gemini' }, tokens: true },
  copilot: { spec: { preset: 'copilot' } },
  opencode: { spec: { preset: 'opencode' }, cost: 0.0045, tokens: true },
  opencode2: { spec: { preset: 'opencode2' }, cost: 0.0045, tokens: true },
  pi: { spec: { preset: 'pi' }, cost: 0.0045, tokens: true },
  'claude over ACP': { spec: { acp: ['claude-agent-acp'] }, cost: 0.003, tokens: true },
  'codex over ACP': { spec: { acp: ['codex-acp'] }, tokens: true },
  'opencode over ACP': { spec: { acp: 'opencode acp' }, cost: 0.0045 },
};

test.for(Object.keys(AGENTS))('%s answers in the same conversation, and each call is billed once', async (name) => {
  const { spec, cost, tokens } = AGENTS[name];
  const adapter = Array.isArray(spec.acp) ? spec.acp[0] : undefined;
  const { model, env, home } = await realHost(name.split(' ')[0], { adapter });
  const { repo } = await project();
  model.tokens = { input: 1000, output: 100 };
  model.script = ({ prompt }) => ({ text: prompt.includes('How did it end?') ? 'outcome: done' : 'Made the marmot.' });
  const log = join(home, 'log');

  const result = await runAgentTurn(spec, {
    ...{ prompt: 'Make a.txt.', cwd: repo.dir, launcher: new Launcher({ env }), log, timeoutMs: 200_000 },
    ...{ checks: [], allow: [], writableFolders: [], followUp: () => 'How did it end?' },
  });

  const printed = readFileSync(log, 'utf8').slice(-3000);
  expect(result, printed).toMatchObject({ ok: true, summary: 'Made the marmot.\noutcome: done' });
  expect(model.calls).toHaveLength(2);
  expect(model.calls[1].prompt).toContain('Made the marmot.');
  expect(model.calls[1].prompt).not.toContain('Earlier you were given');
  expect(result.usage).toEqual({
    cost_usd: cost && expect.closeTo(cost * 2, 6),
    input_tokens: tokens && 2000,
    output_tokens: tokens && 200,
  });
});
