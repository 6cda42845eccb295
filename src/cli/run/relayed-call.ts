import type { RelayedCall } from '../../app/session/relay.ts';
import type { Session } from '../../app/session/session.ts';
import { invalid } from '../../core/errors.ts';
import { clip } from '../../core/text.ts';
import type { Invocation } from '../command.ts';

/** Makes a call that an agent has sent through the supervisor, as the command line or the MCP server would. */
export async function makeRelayedCall(
  session: Session,
  { via, name, input }: RelayedCall,
  call: Invocation,
): Promise<object> {
  if (via === 'tool') return (await import('../../mcp/relayed.ts')).callTool(session, name, input);
  const command = (await call.program.commandsOf(name.split(' ')[0] ?? '')).find((each) => each.name === name);
  if (!command) throw invalid('usage', `There is no command "${clip(name, 80)}".`, 'loopx --help');
  const relayed = { ...call, options: session.options };
  return 'run' in command ? command.run(session, input, relayed) : command.runBare(input, relayed);
}
