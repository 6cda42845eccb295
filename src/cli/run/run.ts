import type { Session } from '../../app/session/session.ts';
import type { BoardServer } from '../../board/server.ts';
import { byAgent } from '../../core/people.ts';
import { runGoals } from '../../engine/run-goals.ts';
import type { RunInput, RunReport, SupervisorEvent } from '../../engine/supervisor/options.ts';
import type { Invocation } from '../command.ts';
import { makeRelayedCall } from './relayed-call.ts';
import { RunScreen } from './screen.ts';

export async function runFromCommandLine(
  session: Session,
  { board, ...input }: RunInput & { board?: boolean },
  call: Invocation,
): Promise<RunReport> {
  const { io } = call;
  const screen = new RunScreen(
    call,
    () => session.now(),
    !io.confirm && !byAgent(session.identity.actor(session.repo)),
  );
  const showNotice = (text: string) => screen.show({ kind: 'notice', text });
  let served: Promise<BoardServer | undefined> | undefined;
  let remind: ((event: SupervisorEvent) => void) | undefined;
  io.holdExit?.();
  return runGoals(session, input, {
    on_event(event) {
      screen.show(event);
      remind?.(event);
    },
    on_start(control) {
      screen.start(control);
      if (board)
        served = import('../start-board.ts').then(async ({ startRunBoard }) => {
          const started = await startRunBoard(session, io, control, showNotice);
          remind = started?.remind;
          return started;
        });
    },
    ask: io.keyboard && ((question, choices) => screen.ask(question, choices)),
    showOnTerminal: (io.screen ?? io.keyboard) && showNotice,
    loopx: io.self,
    relay: (agent, relayed) => makeRelayedCall(agent, relayed, call),
    readOtherPlan: async (path) => (await import('../../importers/plan-file.ts')).readOtherPlan(path),
  }).finally(async () => {
    screen.stop();
    await (await served)?.close();
  });
}
