// What the marks in a command's environment prove, in memory.
import { expect, test } from 'vitest';
import { HOSTS } from '../../src/hosts/catalog.ts';
import { runtimesIn } from '../../src/hosts/runtime.ts';
import { answerGate, shouldRun, startGoal } from '../../src/index.ts';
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
  { CLAUDECODE: '1', CLAUDE_CODE_CHILD_SESSION: '1' },
  { CLAUDECODE: '1', CLAUDE_CODE_ENTRYPOINT: 'cli' },
  { GEMINI_CLI: '1' },
  { COPILOT_CLI: '1' },
  { COPILOT_AGENT: '1' },
  { CURSOR_AGENT: '1' },
  { AI_AGENT: 'any' },
])('a command with %j is an agent, and cannot answer a Gate', async (env) => {
  await expect(answers(env)).toBeRefused('person_required');
});

test.each([{ CURSOR_TRACE_ID: 'x', TERM_PROGRAM: 'vscode' }])(
  "a person can answer in an editor's terminal, with %j",
  async (env) => {
    expect(await answers(env)).toMatchObject({ ok: true, changed: true });
  },
);

test("a known host's mark outranks the general one", () => {
  expect(runtimesIn({ PI_CODING_AGENT: 'true', AI_AGENT: 'pi' })).toEqual([{ surfaces: ['pi'] }]);
});
