import { findAgent, requireAgent } from '../../core/agent.ts';
import { requireCheckable } from '../../core/checks.ts';
import { type Decision, decide, resumableTurn } from '../../core/decision.ts';
import type { Draft } from '../../core/draft.ts';
import { healthyGoal } from '../../core/goal/select.ts';
import { randomId } from '../../core/ids.ts';
import type { Turn } from '../../core/model.ts';
import { startTurn as start } from '../../core/turn/start.ts';
import { readWorkTree } from '../../git/worktree.ts';
import { type PacketOptions, packetOf } from '../packet/packet.ts';
import { healthDecision } from '../quota/quota.ts';
import type { Session, Written } from '../session/session.ts';
import { beginClaimedWork } from '../todo/changes.ts';
import { workRecord } from '../todo/work-record.ts';
import { readMemo, updateMemo } from './memo.ts';

export interface StartTurnInput {
  /** Fence out the agent's open turn in another work tree, and go on here. */
  resume?: boolean;
  lease?: string;
  /** Write the packet for an agent that calls MCP tools. */
  tools?: boolean;
}

/** Without `turn` and `packet`, there is nothing to run, and the decision says why. */
export interface StartedTurn extends Decision {
  agent_id?: string;
  turn?: Turn;
  packet?: string;
}

function turnOf(tx: Draft, goalId: string, agentId: string, turnId?: string): StartedTurn {
  const g = healthyGoal(tx.state, goalId);
  const agent = findAgent(g, agentId);
  const turn = turnId && agent.turn?.id === turnId ? agent.turn : undefined;
  return { ...decide(tx, g, agent), agent_id: agent.id, turn };
}

async function withPacket<T extends StartedTurn & { revision: string }>(
  session: Session,
  started: T,
  options?: PacketOptions,
): Promise<T> {
  const { agent_id, turn } = started;
  return turn && agent_id
    ? { ...started, packet: await packetOf(session, { ...started, agent_id, turn }, options) }
    : started;
}

/** Decides and claims in one commit, and gives the packet. In the work tree that holds the open turn, it gives it again. */
export async function startTurn(session: Session, input: StartTurnInput = {}): Promise<Written & StartedTurn> {
  const seen = await readWorkTree(session.repo);
  const id = randomId('turn', Math.random, 8);
  const remember = (goal: string, agent: string, turn: string) => {
    const { turns } = readMemo(session, goal, agent);
    if (!turns.includes(turn)) updateMemo(session, goal, agent, { turns: [...turns.slice(-20), turn] });
  };
  const started = await session.write(
    'turn start',
    input,
    (tx) => {
      if (healthDecision(session, tx)) return {};
      const g = session.goal(tx);
      const agent = requireAgent(tx, g).id;
      const { turn } = start(tx, g, { ...input, id, known: readMemo(session, g.goal.id, agent).turns });
      const todo = g.todos.get(turn?.todo ?? '');
      // An agent that has changed a check itself needs a turn in which to restore it.
      if (todo && !workRecord(session.repo, g.goal.id, todo.id)) requireCheckable(tx, g, todo);
      // Noted before the commit, so that a crash between the two leaves this work tree able to go on.
      if (turn) remember(g.goal.id, agent, turn.id);
      // Receipts store the agent under this key.
      return { goal: g.goal.id, lane: agent, turn: turn?.id };
    },
    (tx, { goal, lane: agent, turn }: { goal?: string; lane?: string; turn?: string }) =>
      goal && agent ? turnOf(tx, goal, agent, turn) : (healthDecision(session, tx) as StartedTurn),
  );
  const { goal_id, agent_id, turn } = started;
  if (turn && agent_id) {
    remember(goal_id, agent_id, turn.id);
    const since = readMemo(session, goal_id, agent_id).goesOnFrom;
    if (turn.todo) await beginClaimedWork(session, started, { todo: turn.todo, agent: agent_id }, { seen, since });
    updateMemo(session, goal_id, agent_id, { goesOnFrom: turn.kind === 'replan' ? (since ?? seen) : undefined });
  }
  return withPacket(session, started, { seen, tools: input.tools });
}

/** The open turn that began in this work tree, with its packet as of now. It starts nothing. */
export async function currentTurn(session: Session) {
  const current = await session.read((tx) => {
    const g = session.goal(tx);
    const agent = requireAgent(tx, g);
    const open = resumableTurn(g, agent, tx.now)?.id;
    const known = readMemo(session, g.goal.id, agent.id).turns.find((id) => id === open);
    return turnOf(tx, g.goal.id, agent.id, known);
  });
  return withPacket(session, current);
}
