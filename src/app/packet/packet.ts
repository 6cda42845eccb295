/** Asks the work tree what a packet must say of it, and writes the packet. */

import { findAgent } from '../../core/agent.ts';
import type { Draft } from '../../core/draft.ts';
import { itemsToTry } from '../../core/goal/audit.ts';
import { healthyGoal } from '../../core/goal/select.ts';
import type { GoalState, Turn } from '../../core/model.ts';
import { unique } from '../../core/model.ts';
import { auditSteps } from '../../core/turn/packet/audit.ts';
import { codeToFind } from '../../core/turn/packet/code.ts';
import { requestFileText } from '../../core/turn/packet/goal.ts';
import { saidFileText } from '../../core/turn/packet/said.ts';
import type { Place } from '../../core/turn/packet.ts';
import { packetFor } from '../../core/turn/packet.ts';
import { CodeRemote } from '../../git/code-remote.ts';
import type { Git } from '../../git/git.ts';
import type { WorkTreeState } from '../../git/worktree.ts';
import { readWorkTree } from '../../git/worktree.ts';
import { noteAuditBase } from '../goal/audit-base.ts';
import { goalDiff, originOf } from '../goal/diff.ts';
import type { Session } from '../session/session.ts';
import { filesChanged, othersCommits } from './changed.ts';
import { withInstructions } from './instructions.ts';

export interface PacketOptions {
  /** The work tree, if it has just been read. */
  seen?: WorkTreeState;
  /** The agent calls MCP tools. */
  tools?: boolean;
}

async function findCode(git: Git, head: string | undefined, { commits, trees }: ReturnType<typeof codeToFind>) {
  const [history, objects] = await Promise.all([
    head && commits.length ? git.text(['rev-list', head]) : '',
    trees.length ? git.text(['cat-file', '--batch-check'], { input: `${unique(trees).join('\n')}\n` }) : '',
  ]);
  return {
    inHead: commits.filter((commit) => history.includes(commit)),
    inClone: trees.filter((tree) => objects.includes(`${tree} tree`)),
  };
}

/** The packet of a turn in this work tree, as of `revision` or else of the state that was last seen. */
export async function packetOf(
  session: Session,
  of: { goal_id: string; agent_id: string; turn: Turn; revision?: string },
  options: PacketOptions = {},
): Promise<string> {
  const { repo, local, config } = session;
  const { goal_id, agent_id, turn, revision } = of;
  const look = <T>(rule: (tx: Draft, g: GoalState) => T) => {
    const inGoal = (tx: Draft) => rule(tx, healthyGoal(tx.state, goal_id));
    return revision ? session.view(revision, inGoal) : session.peek(inGoal);
  };
  const seen = options.seen ?? (await readWorkTree(repo));
  const { todo, others, toFind, request, origin, said } = await look((tx, g) => ({
    todo: g.todos.get(turn.todo ?? ''),
    others: othersCommits(tx, g, g.todos.get(turn.todo ?? '')),
    toFind: codeToFind(tx, g, turn),
    request: requestFileText(g.goal),
    origin: turn.kind === 'audit' && itemsToTry(g).length > 0 ? originOf(tx, g) : undefined,
    said: turn.kind === 'audit' ? saidFileText(tx, g) : undefined,
  }));
  const [found, changed, diff] = await Promise.all([
    findCode(repo.git, seen.commit, toFind),
    todo && filesChanged(session, goal_id, todo, seen, others),
    origin && goalDiff(repo, origin, seen),
  ]);
  const place: Place = {
    way: options.tools ? 'tools' : 'commands',
    ...found,
    changed,
    branch: seen.branch,
    commit: seen.commit,
    tree: seen.tree,
    remote: CodeRemote.nameIn(repo, seen.branch),
    checks: config.checks,
    requestFile: request && local.writeText(`request.${goal_id}.md`, request),
    saidFile: said && local.writeText(`said.${goal_id}.md`, said),
  };
  const { packet, mustFetch } = await look((tx, g) => {
    const mustFetch = turn.kind === 'audit' && auditSteps(tx, g, turn, place).length > 0;
    const shown = { ...place, diff: mustFetch ? undefined : diff?.command };
    return { packet: packetFor(tx, g, findAgent(g, agent_id), turn, shown), mustFetch };
  });
  if (origin) noteAuditBase(session, { turn: turn.id, tree: seen.tree, mustFetch });
  return withInstructions(packet, repo.top);
}
