import { selectGoalId } from '../../core/goal/select.ts';
import { typedId } from '../../core/ids.ts';
import { locate } from '../../core/layout.ts';
import type { ActorRef } from '../../core/model.ts';
import { after, durationMs, parseTime, reached } from '../../core/time.ts';
import { findTodo } from '../../core/todo/find.ts';
import { commitsIn } from '../../store/log.ts';
import type { Session } from '../session/session.ts';

export interface LogFilter {
  todo?: string;
  /** An agent, or a person's name. */
  agent?: string;
  /** A time, or a duration before now. */
  since?: string;
  until?: string;
  /** 50 unless set; 0 is all. */
  limit?: number;
}

/** One commit of the state branch. One that was made by hand has no operation. */
export interface LogEntry {
  revision: string;
  at: string;
  actor: ActorRef;
  summary: string;
  op_id?: string;
  command?: string;
  goal_id?: string;
  todos: string[];
  as_person?: boolean;
}

const PAGE = 500;

/** Transitions, newest first. */
export async function log(session: Session, filter: LogFilter = {}) {
  const { goal_id } = session.identity.declared;
  const moment = (typed?: string) =>
    typed && (/^\d+\s*[a-z]/i.test(typed) ? after(session.now(), -durationMs(typed)) : parseTime(typed));
  const [since, until, agent] = [moment(filter.since), moment(filter.until), filter.agent ?? session.options.agent_id];
  const { goal, todo, ...reply } = await session.read((tx) => {
    if (filter.todo === undefined) return { goal: goal_id && selectGoalId(tx.state, goal_id), todo: undefined };
    const g = session.goal(tx);
    return { goal: g.goal.id, todo: findTodo(tx, g, filter.todo).id };
  });
  const history = await session.store.history(reply.revision);
  const limit = (filter.limit ?? 50) || Number.POSITIVE_INFINITY;
  const entries: LogEntry[] = [];
  for (let skip = 0, more = true; more && entries.length < limit; skip = skip * 2 + PAGE) {
    const commits = await commitsIn(session.repo.git, reply.revision, {
      changes: !!(todo || goal),
      flags: [`--skip=${skip}`, `-n${skip + PAGE}`],
    });
    more = commits.length === skip + PAGE;
    for (const { revision, op, changes, ...commit } of commits) {
      if (entries.length >= limit) break;
      const receipt = op ? history.receipt(op) : undefined;
      const { at, actor } = receipt ?? { at: commit.at, actor: { kind: 'person' as const, id: commit.author } };
      const places = [...changes.keys()].map(locate);
      if (goal && !places.some((place) => place?.goal === goal) && receipt?.goal !== goal) continue;
      if (
        todo &&
        !receipt?.todos.includes(todo) &&
        !places.some((place) => place?.kind === 'todos' && place.id === todo)
      )
        continue;
      if (
        (agent && typedId(actor.id) !== typedId(agent)) ||
        (since && !reached(since, at)) ||
        (until && !reached(at, until))
      )
        continue;
      entries.push({
        revision,
        at,
        actor,
        summary: commit.subject,
        op_id: receipt?.op_id,
        command: receipt?.command,
        goal_id: receipt?.goal,
        todos: receipt?.todos ?? [],
        as_person: receipt?.as_person,
      });
    }
  }
  return { ...reply, entries };
}
