import { requireAgent } from '../../core/agent.ts';
import { packetFor } from '../../core/turn/packet.ts';
import type { TurnFiles } from '../agent/turn-files.ts';
import { CODE_REMOTE } from '../clone/remotes.ts';
import type { JobTurn } from './job-turn.ts';
import type { PlacedWork } from './place-work.ts';
/** The packet of a job's turn, as of now. */
export function jobPacket({ session, turn }: JobTurn, files: TurnFiles, placed?: PlacedWork): Promise<string> {
  return session.peek((tx) => {
    const g = session.goal(tx);
    const place = { remote: CODE_REMOTE, resultFile: files.env.LOOPX_RESULT_FILE, advice: placed?.advice };
    return packetFor(tx, g, requireAgent(tx, g), turn, place);
  });
}
