import { stringify } from 'csv-stringify/sync';
import type { Session } from '../app/session/session.ts';
import { listedMonitors } from '../core/condition/monitor.ts';
import type { Draft } from '../core/draft.ts';
import { Frontier } from '../core/frontier.ts';
import { brokenGoalIds } from '../core/goal/select.ts';
import { byAge, type GoalState } from '../core/model.ts';
import { printable } from '../core/text.ts';
import { todoView } from '../core/todo/view.ts';
import planFormat from '../generated/plan.ts';
import { toYaml } from '../store/yaml.ts';
import { planOf } from './plan.ts';

function recordsOf(tx: Draft, g: GoalState) {
  const frontier = new Frontier(g, tx.now);
  const all = <T extends { id: string }>(records: Map<string, T>) => [...records.values()].sort(byAge);
  return {
    ...g.goal,
    todos: tx
      .allTodos(g)
      .sort(byAge)
      .map((todo) => todoView(frontier, g, todo)),
    gates: all(g.gates),
    agents: all(g.agents),
    monitors: listedMonitors(g, tx.now).sort(byAge),
    pulls: all(g.pulls),
    evidence: tx.allEvidence(g),
  };
}

/** Every record of the named Goal, or of all Goals, finished work included. */
export const exportRecords = (session: Session) =>
  session.read((tx) => {
    const named = session.identity.declared.goal_id;
    const goals = named ? [session.goal(tx, named)] : [...tx.state.goals.values()];
    const broken = named ? [] : brokenGoalIds(tx.state);
    return {
      format: tx.state.settings.format,
      goals: goals.map((g) => recordsOf(tx, g)).sort(byAge),
      ...(broken.length > 0 && {
        warnings: broken.map((id) => `Goal "${id}" is left out: its state is invalid. Run loopx doctor.`),
      }),
    };
  });

const COLUMNS =
  'goal_id id title state priority labels depends_on gates held_by branch pr self_reported source created_at finished_at summary body notes';

/** A row for each Todo. */
export async function exportCsv(session: Session) {
  const { goals, format: _, ...reply } = await exportRecords(session);
  const rows = goals.flatMap(({ id, todos }) =>
    todos.map((todo) => ({
      ...todo,
      goal_id: id,
      held_by: todo.state === 'claimed' ? todo.claim?.agent_id : undefined,
      notes: todo.notes.map(({ at, by, text }) => `${at} ${by}: ${text}`).join('\n'),
    })),
  );
  const text = stringify(rows, {
    header: true,
    columns: COLUMNS.split(' '),
    record_delimiter: 'windows',
    quoted_string: true,
    cast: { string: cell, object: (items) => cell(Object.values(items).join(', ')), boolean: String },
  });
  return { ...reply, text };
}

/** A spreadsheet runs a cell that starts with = + - or @, and may trim it first, or split it at a semicolon or a tab. */
const cell = (text: string) => printable(text).replace(/(^|[;\t])(?=[\s"]*[=+\-@＝＋－＠])/g, "$1'");

/** The Goal's remaining work as a plan that `goal apply` takes, here or in another repository. */
export const exportPlan = (session: Session) =>
  session.read((tx) => ({ text: toYaml(planFormat, planOf(session.goal(tx))) }));
