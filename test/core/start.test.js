import { describe, expect, test } from 'vitest';
import { project, world } from '../support/world.js';

const gate = (code, action) => ({ exit: 3, ok: false, error: { code, action } });
const SECOND = { goal: { id: 'other', objective: 'Something else' } };

describe('the start contract', () => {
  test('each of the four gates is read-only, and its listed command leads on', async () => {
    const { repo } = await project();
    await repo.ok('goal apply', repo.plan(SECOND));
    const head = repo.git('rev-parse loopx/state');
    const follow = (result, pattern) =>
      repo.run(result.error.next.find((line) => pattern.test(line)).replace('loopx ', ''));

    const goal = await repo.run('start-goal');
    expect(goal).toMatchObject(gate('goal_selection_gate', 'select_goal'));
    const host = await follow(goal, /ship/);
    expect(host).toMatchObject(gate('host_selection_gate', 'select_host_surface'));
    const fresh = await follow(host, /surface shell/);
    expect(fresh).toMatchObject(gate('fresh_agent_registration_required', 'register_fresh_agent'));
    expect(repo.git('rev-parse loopx/state')).toBe(head);

    expect(await follow(fresh, /NAME/)).toMatchObject({ exit: 0, agent_id: 'name', goal_id: 'ship' });
    const lane = await follow(host, /surface shell/);
    expect(lane).toMatchObject(gate('thread_binding_selection_required', 'select_agent_identity'));
    expect(await follow(lane, /agent-id name/)).toMatchObject({ exit: 0, changed: false });
  });

  test('one complete line starts everything, and an incomplete one creates nothing', async () => {
    const repo = world().repo();
    const line = 'start-goal --goal-id json --objective "Add JSON" --host-surface shell';
    expect((await repo.run(line)).error.code).toBe('fresh_agent_registration_required');
    expect(repo.git('for-each-ref')).toBe('');
    expect((await repo.ok(line, '--agent-id A1')).decision.mode).toBe('autonomous_replan');
    expect((await repo.ok(line, '--agent-id a1')).changed).toBe(false);
  });

  test('an unknown lane is never registered by a slip, and a peer must be new', async () => {
    const { repo } = await project();
    await repo.lane('one');
    expect(await repo.run('start-goal --host-surface shell --agent-id on')).toMatchObject({
      exit: 2,
      error: { code: 'unknown_agent' },
    });
    expect(await repo.run('start-goal --host-surface shell --agent-id one --new-peer')).toMatchObject({
      exit: 3,
      error: { code: 'agent_exists' },
    });
    for (const line of ['turn start', 'todo add x', 'quota should-run', 'todo claim a']) {
      expect((await repo.run(line, '--agent-id ghost')).error.code).toBe('unknown_agent');
    }
  });

  test('a bound thread keeps its lane, and another thread that continues it fences the open turn', async () => {
    const { repo } = await project();
    const first = repo.with({ LOOPX_THREAD_ID: 't1' });
    await first.ok('start-goal --host-surface shell --agent-id one');
    expect((await first.ok('start-goal --host-surface shell --new-peer --agent-id two')).agent_id).toBe('one');
    await first.ok('turn start');
    await repo.ok('start-goal --host-surface shell --thread-id t2 --agent-id one');
    expect(await first.run('turn finish --summary late --done')).toMatchObject({
      exit: 3,
      error: { code: 'stale_epoch' },
    });
    expect((await repo.ok('log')).entries[0].summary).toMatch(/^Continue agent one/);
  });

  test('metadata proves a host, a family only narrows the gate, and a name proves nothing', async () => {
    const { repo } = await project();
    expect((await repo.run('start-goal --agent-id claude-code')).error.code).toBe('host_selection_gate');
    const codex = await repo.with({ CODEX_THREAD_ID: 'x' }).run('start-goal --agent-id one');
    expect(codex.error.choices.map(({ id }) => id)).toEqual(['codex-app', 'codex-app-ssh', 'codex-cli-tui']);
    expect((await repo.with({ CLAUDECODE: '1' }).ok('start-goal --agent-id one')).host_surface).toBe('claude-code');
  });

  test('a bound work tree needs no flags, and stays clean', async () => {
    const { repo } = await project();
    await repo.ok('goal apply', repo.plan(SECOND));
    await repo.ok('start-goal --goal-id ship --host-surface shell --agent-id one --bind-worktree');
    expect((await repo.ok('turn start')).todo.claim.agent_id).toBe('one');
    expect(repo.git('status --porcelain')).toBe('');
  });
});
