// What the marks in a command's environment prove, in memory.
import { expect, test } from 'vitest';
import { HOSTS } from '../../src/agents/catalog.ts';
import { runtimesIn } from '../../src/agents/runtime.ts';
import { answerGate, noteTodo, shouldRun, startGoal } from '../../src/index.ts';
import { givenExample } from '../support/rules.js';

/** What each host puts in the environment of a command, for a given thread. */
const METADATA = {
  'claude-code': (id) => ({ CLAUDECODE: '1', CLAUDE_CODE_SESSION_ID: id }),
  'gemini-cli': (id) => ({ GEMINI_CLI: '1', LOOPX_THREAD_ID: id }),
  'copilot-cli': (id) => ({ COPILOT_CLI: '1', COPILOT_AGENT_SESSION_ID: id }),
  opencode: (id) => ({ OPENCODE: '1', LOOPX_THREAD_ID: id }),
  opencode2: (id) => ({ OPENCODE: '1', OPENCODE_SESSION_ID: id }),
  pi: (id) => ({ PI_CODING_AGENT: 'true', PI_SESSION_ID: id }),
  'deepseek-harness': (id) => ({ DSH_SESSION_ID: id }),
};

test.each(HOSTS.map(({ id }) => id))('the start contract holds on %s', async (id) => {
  const metadata =
    METADATA[id] ?? ((thread) => ({ [id.startsWith('codex') ? 'CODEX_THREAD_ID' : 'LOOPX_THREAD_ID']: thread }));
  const one = givenExample().caller({ env: metadata('one') });
  const two = one.with({ env: metadata('two') });
  const host_surface = METADATA[id] ? undefined : id;
  await expect(one.call(startGoal)).toBeRefused(
    host_surface ? 'host_selection_gate' : 'fresh_agent_registration_required',
  );
  expect(await one.with({ agent_id: 'builder', host_surface }).call(startGoal)).toMatchObject({ host_surface: id });
  expect(await one.with({ agent_id: 'other' }).call(startGoal, { new_peer: true })).toMatchObject({
    agent_id: 'builder',
  });
  await expect(two.with({ host_surface }).call(startGoal)).toBeRefused('thread_binding_selection_required');
  expect((await one.call(shouldRun)).next_actor.who).toBe('builder');
  expect([one, two].map(({ session }) => !!session.identity.threadBinding)).toEqual([true, false]);
});

const answers = (env) => givenExample().person.with({ env }).call(answerGate, { id: 'g', choice: 'code' });

test.each([
  { CLAUDECODE: '1', CLAUDE_CODE_CHILD_SESSION: '1', TERM_PROGRAM: 'vscode' },
  { CLAUDECODE: '1', CLAUDE_CODE_ENTRYPOINT: 'cli', TERM_PROGRAM: 'vscode' },
  { GEMINI_CLI: '1' },
  { COPILOT_CLI: '1' },
  { COPILOT_AGENT: '1' },
  { CURSOR_AGENT: '1' },
  { AI_AGENT: 'any' },
])('a command with %j is an agent, and cannot answer a Gate', async (env) => {
  await expect(answers(env)).toBeRefused('person_required');
});

test.each([
  { CURSOR_TRACE_ID: 'x', TERM_PROGRAM: 'vscode' },
  { CLAUDECODE: '1', TERM_PROGRAM: 'vscode' },
  { CLAUDECODE: '1', TERMINAL_EMULATOR: 'JetBrains-JediTerm' },
])("a person can answer in an editor's terminal, with %j", async (env) => {
  expect(await answers(env)).toMatchObject({ ok: true, changed: true });
});

test("a known host's mark outranks the general one", () => {
  expect(runtimesIn({ PI_CODING_AGENT: 'true', AI_AGENT: 'pi' })).toEqual([{ name: 'Pi', surfaces: ['pi'] }]);
});

const inClaude = (goal, thread) => goal.caller({ env: METADATA['claude-code'](thread) });

test('an unknown agent is told to register on the host that is proved', async () => {
  const goal = givenExample();
  await inClaude(goal, 'one').with({ agent_id: 'builder' }).call(startGoal);
  const next = (caller, act) =>
    caller
      .with({ agent_id: 'second' })
      .call(act)
      .catch((error) => error.next?.[0] ?? error);
  const register = (flag) => `loopx start-goal --goal-id ship${flag} --new-peer --agent-id NAME`;
  expect(await next(inClaude(goal, 'two'), startGoal)).toBe(register(' --host-surface claude-code'));
  expect(await next(inClaude(goal, 'two'), shouldRun)).toBe(register(' --host-surface claude-code'));
  expect(await next(goal.caller({ env: { CODEX_THREAD_ID: 'x' } }), shouldRun)).toBe(register(''));
  expect(await next(goal.person, shouldRun)).toBe(register(' --host-surface shell'));
});

test.each([
  ['codex-app', true],
  ['claude-code', false],
])('declaring %s under Claude Code is named as a contradiction: %s', async (host_surface, isNamed) => {
  const { warnings = [] } = await inClaude(givenExample(), 'one').with({ agent_id: 'b', host_surface }).call(startGoal);
  expect(warnings.some((each) => /Claude Code runs this command.*--host-surface claude-code/.test(each))).toBe(isNamed);
});

test("what an agent writes before it has joined carries its host's name", async () => {
  const { todo } = await inClaude(givenExample(), 'one').call(noteTodo, { id: 'a', text: 'Seen' });
  expect(JSON.stringify(todo.notes)).toContain('Claude Code');
});
