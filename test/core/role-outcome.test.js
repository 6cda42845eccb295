// What is believed of an agent's run: its cost, and that its model is unknown.
import { expect, test } from 'vitest';
import { withStatedUsage } from '../../src/engine/agent/stated-usage.ts';
import { inRole } from '../../src/engine/job/run-role.ts';

test("a model cannot talk its host's cost down, and a user's command may correct it", () => {
  const usageOf = (agent) => withStatedUsage(agent, { cost_usd: 60 }, { cost_usd: 0, output_tokens: 5 });
  expect([{ preset: 'claude' }, { acp: 'agent' }, { run: 'sh agent.sh' }].map(usageOf)).toEqual([
    { cost_usd: 60, output_tokens: 5 },
    { cost_usd: 60, output_tokens: 5 },
    { cost_usd: 0, output_tokens: 5 },
  ]);
});

test('a model that has worked in this run is not unknown when its host is out of order', async () => {
  const spec = { preset: 'claude', model: 'opus' };
  const job = { spec, role: 'work', served: { agents: [spec], workingModels: new Set(), unknownModels: new Set() } };
  const refusal = async () => ({ ok: false, usage: {}, unknownModel: 'The model is not available right now.' });
  expect((await inRole(job, refusal)).unknownModel).toBeDefined();
  await inRole(job, async () => ({ ok: true, usage: {} }));
  expect(await inRole(job, refusal)).toMatchObject({ ok: false, unknownModel: undefined });
});
