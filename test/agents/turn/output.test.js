// What is read from an agent's output, in memory.
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { PRESETS, presetOf } from '../../../src/agents/catalog.ts';
import { watchLingering } from '../../../src/agents/turn/lingering.ts';
import { OutputReader } from '../../../src/agents/turn/output.ts';
import { HostReport } from '../../../src/agents/turn/report.ts';
import { resetTimeIn } from '../../../src/agents/turn/reset-time.ts';
import { resultOf } from '../../../src/agents/turn/result.ts';
import { claudeResult, LIMITS, opencode, opencodeStep, piMessage, SUCCESSES } from './events.js';

const now = Date.parse('2026-12-25T17:40:00Z');
const exited = (code) => ({ ok: code === 0, code, how: `exited with ${code}` });

/** The result of a command that printed these lines and events. */
function judged(printed, exit = exited(1), presets = PRESETS) {
  const report = new HostReport();
  const output = new OutputReader(presets, report);
  for (const each of printed) output.read(typeof each === 'string' ? each : JSON.stringify(each), 'stdout');
  const result = resultOf({ exit, report, closingLines: output.closingLines, now, timeZone: 'UTC', mask: String });
  return { ...result, state: report.state };
}

describe.each(Object.keys(SUCCESSES))('%s', (name) => {
  const preset = presetOf(name);

  test('gives its last message, usage and refusals, also among the readers of all hosts', () => {
    const result = judged(SUCCESSES[name], exited(0), [preset]);
    expect(result).toMatchObject({ ok: true, summary: 'Made it.', state: 'finished', limit: undefined });
    const tokens = name === 'copilot' ? {} : { input_tokens: 100, output_tokens: 20 };
    expect(result.usage).toEqual({ ...tokens, cost_usd: preset.reportsCost ? 0.5 : undefined });
    const asks = ['claude', 'gemini', 'copilot'].includes(name);
    expect(result.denied).toEqual(asks ? [expect.stringMatching(/: make$/)] : []);
    expect(judged(SUCCESSES[name], exited(0))).toEqual(result);
  });

  test.each([0, 1])('is at its limit when it says so, and the command exits with %i', (code) => {
    const retry_at = ['claude', 'codex'].includes(name) ? '2026-12-25T20:39:00.000Z' : undefined;
    expect(judged(LIMITS[name], exited(code))).toMatchObject({ ok: false, limit: { retry_at } });
  });
});

test.each([
  "You've hit your 5-hour limit · resets 8:39pm (UTC)",
  'Claude AI usage limit reached|1798231140',
  'API Error: Request rejected (429) · Try later',
  'ERROR: You’ve hit your usage limit. Upgrade, or try again at 8:39 PM.',
  '\u001b[91mError: \u001b[0mYou exceeded your current quota.\r',
  '✕ [API Error: You have exhausted your capacity on this model.]',
  '429: {"type":"insufficient_quota"}',
  'Usage limit reached.',
  'ERROR: Your workspace is out of credits. Add credits to continue.',
  'ERROR: You hit your spend cap set by the owner of your workspace. Ask an owner to increase your spend cap to continue.',
  'ERROR: Selected model is at capacity. Please try a different model.',
])('%j is a limit at the end of a command that failed by itself, and may be one at the end of any', (line) => {
  expect(judged([line, ...Array(20).fill('    at a stack frame'), 'tokens used']).limit).toBeDefined();
  expect(judged([line, 'tokens used', '0'], exited(0))).toMatchObject({ ok: true, limit: undefined, endsOnLimit: {} });
  expect(judged([line], { ok: false, stopped: 'timeout' }).limit).toBeUndefined();
  expect(judged([line, ...Array(10).fill('More work')]).limit).toBeUndefined();
});

test.each([
  [['I added the message "You\'ve hit your usage limit".']],
  [['"Usage limit reached" is now shown.', '- Rate limit exceeded: handled']],
  [['AssertionError: rate limit exceeded']],
  [['429 tests failed']],
  [[{ type: 'item.completed', item: { type: 'agent_message', text: 'Usage limit reached' } }]],
  [['Usage limit reached', claudeResult({ is_error: true, result: 'Credit balance is too low' })]],
])('a failed turn that printed %j is at no limit', (printed) => {
  expect(judged(printed)).toMatchObject({ ok: false, limit: undefined });
});

const WEEKLY = "You've hit your weekly limit · resets Dec 28, 9am (UTC)";
const codexSays = (text) => ({ type: 'item.completed', item: { type: 'agent_message', text } });

test.each([
  ['plain output', [WEEKLY]],
  ["Claude Code's result", [claudeResult({ result: WEEKLY })]],
  ["Codex's message", [codexSays(`I will start.\n\n${WEEKLY}`), { type: 'turn.completed' }]],
  ["Codex's error event", [{ type: 'error', message: WEEKLY }]],
  [
    "Gemini CLI's message",
    [...WEEKLY].map((content) => ({ type: 'message', role: 'assistant', content, delta: true })),
  ],
  [
    "Copilot CLI's message",
    [
      { type: 'assistant.message', data: { content: WEEKLY } },
      { type: 'result', exitCode: 0 },
    ],
  ],
  ["OpenCode's message", [opencode('text', { part: { text: WEEKLY } }), opencodeStep('1', 'stop', 0)]],
  ["Pi's message", [piMessage({ content: [{ text: WEEKLY }] }), { type: 'agent_settled' }]],
])('a limit message at the end of %s is reported with its reset, though the exit was 0', (_where, printed) => {
  const endsOnLimit = { message: WEEKLY, retry_at: '2026-12-28T09:00:00.000Z' };
  expect(judged(printed, exited(0))).toMatchObject({ ok: true, limit: undefined, endsOnLimit });
});

test("Claude Code's own mark of a limit is reported whatever words follow it", () => {
  const { endsOnLimit } = judged([LIMITS.claude[0], claudeResult({ result: 'Come back later' })], exited(0));
  expect(endsOnLimit).toEqual({ message: 'Come back later', retry_at: '2026-12-25T20:39:00.000Z' });
});

test.each([
  [[`It prints "${WEEKLY}".`]],
  [[`> ${WEEKLY}`]],
  [[codexSays(`It prints:\n\`\`\`\n${WEEKLY}\n\`\`\``)]],
  [['Rate limit exceeded errors are retried already, so nothing had to change.']],
  [[WEEKLY, 'Trying again', 'Reading the code', 'Nothing had to change.']],
  [[WEEKLY, claudeResult()]],
])('the output %j does not end on a limit', (printed) => {
  expect(judged(printed, exited(0))).toMatchObject({ ok: true, limit: undefined, endsOnLimit: undefined });
});

test.each([
  'Your workspace is out of credits. Ask your workspace owner to refill in order to continue.',
  'You hit your spend cap set in your workspace. Increase your spend cap to continue.',
  'Selected model is at capacity. Please try a different model.',
])('Codex is at a limit when its turn fails with %j', (message) => {
  expect(judged([{ type: 'turn.failed', error: { message } }]).limit).toEqual({ message });
});

test('exit 75 is a limit, with the last line as its message', () => {
  const limit = { message: 'Busy; retry in 90s', retry_at: '2026-12-25T17:41:30.000Z' };
  expect(judged(['Busy; retry in 90s'], exited(75)).limit).toEqual(limit);
  expect(judged([], exited(75)).limit.message).toContain('75');
});

test.each([
  ['resets 8:39pm (UTC)', '2026-12-25T20:39'],
  ['resets 3pm (UTC)', '2026-12-26T15:00'],
  ['resets 12am (Europe/Berlin)', '2026-12-25T23:00'],
  ['resets Jan 2, 9am (America/New_York)', '2027-01-02T14:00'],
  ['resets Mar 28 at 4am (Europe/Berlin)', '2027-03-28T02:00'],
  ['Your limit will reset at 12pm.', '2026-12-26T03:00'],
  ['try again at Dec 28th, 2026 8:39 PM.', '2026-12-28T11:39'],
  ['try again in 2 days 3 hours 5 minutes.', '2026-12-27T20:45'],
  ['Your quota will reset after 2h59m60s.', '2026-12-25T20:40'],
  ['limit reached|1798231140', '2026-12-25T20:39'],
])('in Tokyo, %j means %s UTC', (message, time) => {
  expect(new Date(resetTimeIn(message, now, 'Asia/Tokyo')).toISOString()).toBe(`${time}:00.000Z`);
});

test.each(['resets 5:40pm (UTC)', 'resets 3pm (Nowhere/Land)', 'try again in 400 days', 'try again later'])(
  'a limit that says %j has no time, so the runner chooses its own pause',
  (words) => {
    expect(judged([`Usage limit reached, ${words}`]).limit).toEqual({ message: expect.any(String) });
  },
);

test('a cost that is not known is left out, and one of zero is kept only where nothing was used', () => {
  expect(judged(['Done'], exited(0)).usage).toEqual({});
  expect(judged([opencodeStep('1', 'stop', 0)]).usage).toEqual({ input_tokens: 50, output_tokens: 10 });
  expect(judged([claudeResult({ total_cost_usd: 0, modelUsage: {} })]).usage).toEqual({ cost_usd: 0 });
  expect(judged([claudeResult({ total_cost_usd: '1', modelUsage: { m: { inputTokens: -1 } } })]).usage).toEqual({});
});

test("a script's sessions add up, and one session's running totals do not", () => {
  const results = [claudeResult(), claudeResult({ total_cost_usd: 0.7 }), claudeResult({ session_id: 'other' })];
  expect(judged(results).usage.cost_usd).toBe(1.2);
});

test('JSON over several lines is read, and JSON of other programs does no harm', () => {
  const whole = { response: 'Made it.', stats: { models: { m: { tokens: { prompt: 100, total: 120 } } } } };
  const odd = ['{broken', '[null]', '{', claudeResult({ type: 'assistant', message: { content: 7 } })];
  const result = judged([...odd, ...JSON.stringify(whole, null, 2).split('\n')], exited(0));
  expect(result).toMatchObject({ ok: true, summary: 'Made it.', usage: { input_tokens: 100, output_tokens: 20 } });
});

test("a failure has the host's own words, or else the last lines", () => {
  const capped = claudeResult({ subtype: 'error_max_budget_usd', result: undefined, errors: ['Over budget'] });
  expect(judged([capped])).toMatchObject({ error: 'Over budget', reachedMaxCost: true });
  expect(judged(['Not logged in'])).toMatchObject({ error: 'Not logged in', reachedMaxCost: undefined });
});

test('OpenCode is stopped when it sleeps at a limit, but not when it gets through within a minute', () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const [report, stop] = [new HostReport(), vi.fn()];
  const [output, watch] = [new OutputReader(PRESETS, report), watchLingering(report, stop)];
  const prints = (line, stream, seconds) => {
    output.read(line, stream);
    watch.update();
    vi.advanceTimersByTime(seconds * 1000);
  };
  const refusal = 'timestamp=1 level=ERROR message="stream error" small=false error.error="Error: Usage limit reached"';
  prints(refusal, 'stderr', 60);
  prints(JSON.stringify(opencode('step_start')), 'stdout', 600);
  prints(refusal, 'stderr', 60);
  expect(stop).not.toHaveBeenCalled();
  prints(refusal, 'stderr', 60);
  expect(stop).toHaveBeenCalledOnce();
  expect(report.failure).toEqual({ message: 'Usage limit reached', isLimit: true });
});

test('of many plain lines only the end is read, unless one may be an event or the end says too little', () => {
  const reader = new OutputReader([], new HostReport());
  const flood = Array.from({ length: 5000 }, (_, n) => `line ${n}`).join('\n');
  const end = reader.skim(flood);
  expect([end.length < 2100, flood.endsWith(`\n${end}`)]).toEqual([true, true]);
  for (const lines of [`{"type":"result"}\n${flood}`, `Error: no\n${'  at somewhere\n'.repeat(500)}`])
    expect(reader.skim(lines)).toBe(lines);
});
