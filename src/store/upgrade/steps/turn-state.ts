import { isRecord } from '../../../core/shape.ts';
import type { Step } from '../step.ts';

/** Where a turn stood was told by `fenced`, `completed` and `lapsed`. If several were set, the first of them decided. */
export const turnState: Step = {
  record: {
    agents(agent) {
      if (!isRecord(agent.turn) || agent.turn.state) return;
      const { fenced, completed, lapsed, ...turn } = agent.turn;
      const state = fenced ? 'fenced' : completed ? 'completed' : lapsed ? 'lapsed' : 'open';
      agent.turn = { ...turn, state, fenced_because: fenced };
    },
  },
};
