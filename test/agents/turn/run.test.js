// `runAgentTurn` with stand-in programs.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import {
  HOSTS,
  headlessCommand,
  hostOf,
  PRESETS,
  presetOf,
  presetProblem,
  presetsOnPath,
} from '../../../src/agents/catalog.ts';
import { runAgentTurn } from '../../../src/agents/turn/run.ts';
import { Launcher } from '../../../src/exec/launcher.ts';
import { soakTest } from '../../support/soak.js';
import { claudeResult, piMessage } from './events.js';
import { scratchTurn } from './turn.js';

const prints = (...events) => events.map((event) => `console.log(${JSON.stringify(JSON.stringify(event))});`).join('');
const RECORDS = `const fs = require('fs');
fs.writeFileSync('call', JSON.stringify({ args: process.argv.slice(2), input: fs.readFileSync(0, 'utf8'), pwd: process.env.PWD }));`;
const callIn = ({ cwd }) => JSON.parse(readFileSync(join(cwd, 'call'), 'utf8'));

test('presets and hosts name each other, and share one command', () => {
  for (const { name, surface, program } of PRESETS) {
    expect(hostOf(surface)).toMatchObject({ preset: { name }, program: { command: program } });
    expect(headlessCommand(hostOf(surface)).argv[0]).toBe(program);
  }
  expect(HOSTS.filter(({ preset }) => !preset).map(({ id }) => id)).toEqual(['kunluncode', 'shell']);
  expect(headlessCommand(hostOf('claude-code')).argv.at(-1)).toMatch(/Bash\(git commit \*\).*Bash\(git push \*\)/);
});

test('a preset is found in any letter case, and an unknown one is refused with the list', () => {
  expect([' Claude', 'GEMINI-CLI'].map((typed) => presetOf(typed).name)).toEqual(['claude', 'gemini']);
  const error = { code: 'unknown_preset', message: expect.stringMatching(/"cluade".*claude, codex, .*gemini/) };
  expect(() => presetOf('cluade')).toThrow(expect.objectContaining(error));
});

test('a program that is missing or too old is named', async () => {
  const { cwd } = scratchTurn({ codex: 'console.log("codex-cli 0.1.0")', pi: 'console.log("9.0.0")' });
  const env = { PATH: cwd };
  expect(presetsOnPath(env).map(({ name }) => name)).toEqual(['codex', 'pi']);
  const problems = await Promise.all(
    ['claude', 'codex', 'pi'].map((name) => presetProblem(name, cwd, new Launcher({ env }))),
  );
  expect(problems.map((problem) => problem?.code)).toEqual(['host_missing', 'host_version', undefined]);
});

test("a preset gets the prompt, the turn's access and its cap, and reports as it goes", async () => {
  const access = { checks: ['npm test'], writableFolders: ['/shared'], maxCostUsd: 2, env: { PWD: '/elsewhere' } };
  const turn = scratchTurn({ claude: RECORDS + prints(claudeResult()) }, access);
  expect(await runAgentTurn({ preset: 'claude' }, turn)).toMatchObject({ ok: true, summary: 'Made it.' });
  const { args, ...call } = callIn(turn);
  expect(call).toEqual({ input: 'Do it.', pwd: turn.cwd });
  expect(args.join(' ')).toMatch(/--add-dir \/shared --max-budget-usd 2 .*Bash\(npm test \*\)/);
  expect(args.join(' ')).not.toContain('git push');
  expect(turn.progress).toEqual([{ cost_usd: 0.5 }, { line: 'Made it.' }]);
});

test('a command may take the prompt as an argument, and its plain lines are its progress', async () => {
  const turn = scratchTurn({ agent: `${RECORDS} console.log('Working'); process.exitCode = 75` });
  const result = await runAgentTurn({ argv: ['agent', '-p'], packet: 'argument' }, turn);
  expect(result).toMatchObject({ ok: false, limit: { message: 'Working' } });
  expect(callIn(turn)).toMatchObject({ args: ['-p', 'Do it.'], input: '' });
  expect(turn.progress).toEqual([{ line: 'Working' }]);
});

soakTest('a host that has finished and does not exit is stopped, while a script that ran one goes on', async () => {
  const lingers = scratchTurn({ claude: `${prints(claudeResult())} setInterval(() => {}, 1000)` });
  const script = scratchTurn({ claude: prints(claudeResult()) });
  const results = await Promise.all([
    runAgentTurn({ run: 'claude --print' }, lingers),
    runAgentTurn({ run: 'claude --print && sleep 5.5 && exit 3' }, script),
  ]);
  expect(results).toMatchObject([
    { ok: true, stopped: undefined, summary: 'Made it.' },
    { ok: false, how: 'exited with 3', usage: { cost_usd: 0.5 } },
  ]);
});

test('a host that reports a failure has failed, though it exits with 0', async () => {
  const turn = scratchTurn({ pi: prints(piMessage({ stopReason: 'error', errorMessage: '401: Bad key' })) });
  expect(await runAgentTurn({ preset: 'pi' }, turn)).toMatchObject({ ok: false, error: '401: Bad key' });
});

test('a missing program, a timeout and an abort are results', async () => {
  const results = await Promise.all([
    runAgentTurn({ argv: ['absent'] }, scratchTurn()),
    runAgentTurn({ run: 'sleep 100' }, scratchTurn({}, { timeoutMs: 50 })),
    runAgentTurn({ run: 'sleep 100' }, scratchTurn({}, { signal: AbortSignal.timeout(50) })),
  ]);
  expect(results).toMatchObject([{ unstarted: true }, { stopped: 'timeout' }, { stopped: 'abort' }]);
  expect(results.map(({ ok }) => ok)).toEqual([false, false, false]);
});

test('secrets are masked in all that a turn reports', async () => {
  const text = 'key-of-the-model and given-secret';
  const denial = { tool_name: 'Bash', tool_input: { command: text } };
  const programs = { claude: prints(claudeResult({ result: text, permission_denials: [denial] })) };
  const turn = scratchTurn(programs, { env: { ANTHROPIC_API_KEY: 'key-of-the-model', GH_TOKEN: 'given-secret' } });
  const { summary, denied } = await runAgentTurn({ preset: 'claude' }, turn);
  const masked = '[redacted] and [redacted]';
  expect([summary, denied, turn.progress.at(-1)]).toEqual([masked, [`Bash: ${masked}`], { line: masked }]);
});

test("a driver's turn is judged like a program's", async () => {
  const env = { GH_TOKEN: 'given-secret' };
  const ended = (driver, more) => runAgentTurn({ driver }, scratchTurn({}, { env, ...more }));
  const untilStopped = ({ signal }) => once(signal, 'abort').then(() => ({ ok: false, stop: true }));
  const results = await Promise.all([
    ended(async () => ({ ok: true, summary: 'Used given-secret.' })),
    ended(async () => ({ ok: false, summary: 'Pi: Usage limit reached, try again in 2 hours' })),
    ended(async () => ({ ok: true, lastMessage: 'Usage limit reached.' })),
    ended(async () => ({ ok: false, stop: true })),
    ended(() => Promise.reject(new Error('No server'))),
    ended(untilStopped, { timeoutMs: 10 }),
    ended(untilStopped, { signal: AbortSignal.timeout(10) }),
  ]);
  expect(results).toMatchObject([
    { ok: true, summary: 'Used [redacted].', endsOnLimit: undefined },
    { ok: false, limit: { retry_at: expect.any(String) } },
    { ok: true, summary: undefined, limit: undefined, endsOnLimit: { message: 'Usage limit reached.' } },
    { ok: false, stopped: 'abort', stoppedByPerson: true },
    { ok: false, error: 'No server', limit: undefined },
    { ok: false, stopped: 'timeout', stoppedByPerson: undefined },
    { ok: false, stopped: 'abort', stoppedByPerson: undefined },
  ]);
});
