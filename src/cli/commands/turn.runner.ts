import type { Session } from '../../app/session/session.ts';
import { EXIT } from '../../core/errors.ts';
import { SANDBOX_MODES } from '../../core/sandbox.ts';
import { oneLine, plural } from '../../core/text.ts';
import { describeEvent, type RunOptions } from '../../engine/loop/options.ts';
import { decisionText } from '../../render/decision.ts';
import { nextText } from '../../render/status.ts';
import { command, type Invocation, number, toggle, value } from '../command.ts';
import { liveLine } from '../views/run.ts';

type Input = Omit<RunOptions, 'agent'> & { command?: string[] };

const INTERRUPTED = 130;
const STOPPED = {
  closed: 'The Goal is closed',
  paused: 'The Goal is paused',
  max_turns: 'The limit of turns is reached',
  max_time: 'The time is up',
  interrupted: 'Interrupted',
};

const AGENT = {
  field: 'command',
  help: 'the agent, after --; unless given, `agent` of .loopx/config.yaml or the preset of its host',
  optional: true,
  rest: true,
} as const;
const TURN_FLAGS = {
  timeout: value('DURATION', 'how long the agent may take for one turn; 1h unless set'),
  lease: value('DURATION', 'how soon a dead runner is noticed; 45m unless set'),
  sandbox: value('MODE', 'on unless set; agent runs the checks outside it, and off confines nothing', {
    choices: SANDBOX_MODES,
  }),
  strict: toggle('complete no Todo that has no check'),
  resume: toggle("take the agent's open turn over from another work tree"),
};
const WAIT_FLAGS = {
  max_time: value('DURATION', 'stop after this long'),
  poll: value('DURATION', 'how often to look for a change of state'),
  stay: toggle('keep waiting while the Goal is paused'),
};

/** Runs a use case with its events on the terminal, and with time to leave a note after Ctrl-C. */
async function shown<T>(
  session: Session,
  { command, ...input }: Input,
  call: Invocation,
  use: (options: RunOptions) => Promise<T>,
) {
  const { on_event, clear } = liveLine(call, () => session.now());
  call.io.holdExit?.();
  return use({
    ...input,
    agent: command?.length ? { argv: command } : undefined,
    loopx: call.io.self,
    relay: async (agent, relayed) => (await import('../run/relayed-call.ts')).makeRelayedCall(agent, relayed, call),
    on_event,
  }).finally(clear);
}

export default [
  command({
    name: 'turn run-once',
    summary: 'Run an agent for one turn, then validate and record it. Exits 10 when there is nothing to run',
    example: 'loopx turn run-once --agent-id builder -- codex exec --sandbox workspace-write -',
    access: 'write',
    args: [AGENT],
    flags: TURN_FLAGS,
    async run(session, input: Input, call) {
      const { runOnce } = await import('../../engine/loop/loop.ts');
      return shown(session, input, call, ({ on_event, ...options }) =>
        runOnce(session, { ...options, on_event: (event) => event.kind !== 'ended' && on_event?.(event) }),
      );
    },
    text: (result, paint) =>
      'next' in result
        ? `${describeEvent({ kind: 'ended', report: result })}; ${result.spent ? 'one slot' : 'nothing'} spent.\n${oneLine(result.next.reason, 300)}.\nNext: ${nextText(result.next.next_actor, paint) ?? 'nothing'}`
        : decisionText(result, paint),
    exit: (result) => ('outcome' in result ? EXIT.ok : EXIT.idle),
  }),
  command({
    name: 'turn loop',
    summary: 'Run an agent turn after turn until the Goal is closed. Waiting runs no model',
    example: 'loopx turn loop --agent-id builder --max-time 3d -- codex exec --sandbox workspace-write -',
    access: 'none',
    args: [AGENT],
    flags: {
      ...TURN_FLAGS,
      max_turns: number('N', 'stop after this many turns'),
      ...WAIT_FLAGS,
      backoff: value('DURATION', 'the pause after a failure, which doubles each time; 5s unless set'),
    },
    async run(session, input: Input, call) {
      const { runLoop } = await import('../../engine/loop/loop.ts');
      return shown(session, input, call, (options) => runLoop(session, options));
    },
    text: (result, paint) =>
      `${STOPPED[result.stopped]} after ${plural(result.turns, 'turn')}, of which ${result.spent} counted toward the quota.${result.stopped === 'closed' ? '' : `\n${decisionText(result, paint)}`}`,
    exit: ({ stopped }) => (stopped === 'interrupted' ? INTERRUPTED : EXIT.ok),
  }),
  command({
    name: 'turn wait',
    summary: 'Block until there is something to run, polling and notifying meanwhile. Exits 10 if nothing came',
    example: 'loopx turn wait --agent-id builder --max-time 8h',
    access: 'none',
    flags: { ...WAIT_FLAGS, timeout: value('DURATION', 'the same as --max-time') },
    async run(session, input: Input, call) {
      const { waitForWork } = await import('../../engine/loop/wait.ts');
      return shown(session, { max_time: input.timeout, ...input }, call, (options) => waitForWork(session, options));
    },
    text: decisionText,
    exit: ({ should_run }) => (should_run ? EXIT.ok : EXIT.idle),
  }),
];
