import { resolve } from 'node:path';
import type { Session } from '../app/session/session.ts';
import type { Draft } from '../core/draft.ts';
import { invalid } from '../core/errors.ts';
import { createGoal } from '../core/goal/edit.ts';
import { brokenGoalIds, openGoalIds, requireUnclosed } from '../core/goal/select.ts';
import { typedId } from '../core/ids.ts';
import { redacted } from '../core/secrets.ts';
import { clip, plural } from '../core/text.ts';
import { importItems } from './apply.ts';
import { readTracker } from './read.ts';
import { idFor } from './record.ts';
import { type Finding, TOOLS, type Tool } from './tracker.ts';

export interface ImportInput {
  tool: Tool;
  path: string;
  dry_run?: boolean;
}

/** Brings another tool's items into one Goal, in one commit. Items that are here already stay as they are. */
export async function importTracker(session: Session, input: ImportInput, progress?: (step: string) => void) {
  const tool = TOOLS[input.tool];
  const named = session.identity.declared.goal_id;
  progress?.(`Reading ${tool} data from ${input.path}`);
  const { items, name, objective, findings } = readTracker(input.tool, resolve(session.options.cwd, input.path), named);
  if (items.length === 0) {
    const [first] = findings.filter(({ kind }) => kind === 'unreadable');
    const why = first ? ` ${first.where}: ${redacted(first.message)}` : '';
    throw invalid(
      'no_items',
      `${input.path} holds no ${tool} item that can be read.${why}`,
      ...(input.tool === 'beads' ? ['bd export -o issues.jsonl'] : []),
    );
  }

  // A LoopX Goal stays a Goal of its own. A tracker joins the open Goal, if there is one.
  const goalIn = (tx: Draft) => {
    const joins = input.tool !== 'loopx' && openGoalIds(tx.state).length > 0;
    const id = named ? typedId(named) : joins ? session.goal(tx).goal.id : idFor(name, () => false);
    if (tx.state.goals.has(id) || brokenGoalIds(tx.state).includes(id)) return session.goal(tx, id);
    return createGoal(tx, {
      id,
      objective: clip(redacted(objective || `Finish the work imported from ${tool}.`), 64_000),
    });
  };
  // Findings can be many, so they stay out of the receipt.
  let found: Finding[] = [];
  const decide = (tx: Draft) => {
    const g = goalIn(tx);
    const { counts, gate, findings: more } = importItems(tx, g, tool, items);
    if (counts.existing < counts.read) requireUnclosed(g);
    found = more;
    return { goal_id: g.goal.id, ...counts, held_gate: gate };
  };
  progress?.(
    `Read ${plural(items.length, 'item')}; ${input.dry_run ? 'comparing with the state' : 'writing what is new in one commit'}`,
  );
  const reply = input.dry_run
    ? { ...(await session.read(decide)), changed: false }
    : await session.write(`import ${input.tool}`, items, decide);

  const statuses = new Map<string, number>();
  for (const { was } of items) statuses.set(was, (statuses.get(was) ?? 0) + 1);
  const unreadable = findings.filter(({ kind }) => kind === 'unreadable').length;
  return {
    ...reply,
    ...(unreadable > 0 && {
      warnings: [
        ...(reply.warnings ?? []),
        `${plural(unreadable, 'record')} could not be read. Mend and import again to add the rest.`,
      ],
    }),
    dry_run: !!input.dry_run,
    /** How many items had each status, in the other tool's words. */
    source_statuses: Object.fromEntries(statuses),
    findings: [...findings, ...found].map((finding) => ({ ...finding, message: redacted(finding.message) })),
  };
}
