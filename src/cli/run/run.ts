import type { RelayedCall } from '../../app/session/relay.ts';
import type { Session } from '../../app/session/session.ts';
import type { BoardServer } from '../../board/server.ts';
import { invalid } from '../../core/errors.ts';
import { clip } from '../../core/text.ts';
import { runGoals } from '../../engine/run-goals.ts';
import type { RunInput, RunReport } from '../../engine/supervisor/options.ts';
import type { Invocation } from '../command.ts';
import { RunScreen } from './screen.ts';

/** Makes a call that an agent has sent through the supervisor, as the command line or the MCP server would. */
async function makeRelayedCall(session: Session, { via, name, input }: RelayedCall, call: Invocation): Promise<object> {
  if (via === 'tool') return (await import('../../mcp/relayed.ts')).callTool(session, name, input);
  const command = (await call.program.commandsOf(name.split(' ')[0] ?? '')).find((each) => each.name === name);
  if (!command) throw invalid('usage', `There is no command "${clip(name, 80)}".`, 'loopx --help');
  const relayed = { ...call, options: session.options };
  return 'run' in command ? command.run(session, input, relayed) : command.runBare(input, relayed);
}

export async function runFromCommandLine(
  session: Session,
  { board, ...input }: RunInput & { board?: boolean },
  call: Invocation,
): Promise<RunReport> {
  const { io } = call;
  const screen = new RunScreen(call, () => session.now());
  const showNotice = (text: string) => screen.show({ kind: 'notice', text });
  let served: Promise<BoardServer | undefined> | undefined;
  io.holdExit?.();
  return runGoals(session, input, {
    on_event: (event) => screen.show(event),
    on_start(control) {
      screen.start(control);
      if (board)
        served = import('../start-board.ts').then(({ startRunBoard }) =>
          startRunBoard(session, io, control, showNotice),
        );
    },
    ask: io.keyboard && ((question, choices) => screen.ask(question, choices)),
    loopx: io.self,
    relay: (agent, relayed) => makeRelayedCall(agent, relayed, call),
    readOtherPlan: async (path) => (await import('../../importers/plan-file.ts')).readOtherPlan(path),
  }).finally(async () => {
    screen.stop();
    await (await served)?.close();
  });
}
