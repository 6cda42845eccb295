import { describe, expect, test } from 'vitest';
import { addTodo, shouldRun, startGoal } from '../../src/index.ts';
import { givenExample } from '../support/rules.js';

describe('the start contract', () => {
  test('an unknown agent is never registered by a slip, and a peer must be new', async () => {
    const goal = givenExample();
    goal.agent('one');
    const named = (agent_id) => goal.caller({ agent_id, host_surface: 'shell' });
    await expect(named('on').call(startGoal)).toBeRefused('unknown_agent', { exit: 2 });
    await expect(named('one').call(startGoal, { new_peer: true })).toBeRefused('agent_exists', { exit: 3 });
    const ghost = named('ghost');
    await expect(ghost.startTurn()).toBeRefused('unknown_agent');
    await expect(ghost.call(addTodo, { title: 'x' })).toBeRefused('unknown_agent');
    await expect(ghost.call(shouldRun)).toBeRefused('unknown_agent');
    await expect(ghost.claim('a')).toBeRefused('unknown_agent');
  });

  test('a bound thread keeps its agent, and another thread that continues it fences the open turn', async () => {
    const goal = givenExample();
    const first = goal.caller({ env: { LOOPX_THREAD_ID: 't1' }, host_surface: 'shell' });
    await first.with({ agent_id: 'one' }).call(startGoal);
    expect((await first.with({ agent_id: 'two' }).call(startGoal, { new_peer: true })).agent_id).toBe('one');
    await first.startTurn();
    await first.with({ thread_id: 't2', agent_id: 'one' }).call(startGoal);
    expect(goal.events).toMatchObject([{ kind: 'agent_continued', agent: 'one' }]);
    await expect(first.finishTurn({ done: true })).toBeRefused('stale_epoch', { exit: 3 });
  });

  test('an agent in a plain shell is continued there, unless another host shows itself', async () => {
    const goal = givenExample();
    goal.agent('one');
    const start = (env) => goal.caller({ agent_id: 'one', env }).call(startGoal);
    expect((await start({})).host_surface).toBe('shell');
    await expect(start({ CODEX_THREAD_ID: 'x' })).toBeRefused('host_selection_gate');
  });

  test('metadata proves a host, a family only narrows the gate, and a name proves nothing', async () => {
    const goal = givenExample();
    const start = (agent_id, env = {}) => goal.caller({ agent_id, env }).call(startGoal);
    await expect(start('claude-code')).toBeRefused('host_selection_gate');
    const { facts } = await start('one', { CODEX_THREAD_ID: 'x' }).catch((error) => error);
    expect(facts.choices.map(({ id }) => id)).toEqual(['codex-app', 'codex-app-ssh', 'codex-cli-tui']);
    expect((await start('one', { CLAUDECODE: '1' })).host_surface).toBe('claude-code');
  });
});
