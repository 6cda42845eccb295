import { bridge } from '../../agents/drivers/bridge.ts';
import type { Session } from '../../app/session/session.ts';
import { runLoop } from './loop.ts';
import { describeEvent, type RunOptions } from './options.ts';

export interface BridgeStreams {
  input: NodeJS.ReadableStream;
  output: NodeJS.WritableStream;
  /** Shows one line to the person, and not to the model. */
  notify(line: string): void;
}

/** Runs the shared loop for a plugin inside a host. It drives only the agent that this very thread joined. */
export async function runBridge(session: Session, { input, output, notify }: BridgeStreams, options?: RunOptions) {
  const binding = session.identity.threadBinding;
  if (!binding) return { stopped: 'unbound' };
  const { driver, closed: signal, close } = bridge(input, output, session.options.signal);
  const bound = session.with({ signal, goal_id: binding.goal, agent_id: binding.lanes[binding.goal] });
  let last = '';
  try {
    const { stopped } = await runLoop(bound, {
      ...options,
      agent: { driver, livesInChat: true },
      on_event(event) {
        const line = `${event.kind === 'waiting' ? 'waiting: ' : ''}${describeEvent(event)}`;
        if (line !== last) notify(`loopx: ${line}`);
        last = line;
      },
    });
    notify(`loopx: the loop has stopped (${stopped}). /loopx starts it again.`);
    return { stopped };
  } finally {
    close();
  }
}
