import { resolve } from 'node:path';
import { emptyDraft } from '../app/session/empty-state.ts';
import type { Session } from '../app/session/session.ts';
import type { Draft } from '../core/draft.ts';
import { LoopxError } from '../core/errors.ts';
import { createGoal } from '../core/goal/edit.ts';
import { goalExists, openGoalIds } from '../core/goal/select.ts';
import { typedId } from '../core/ids.ts';
import { quotaFor } from '../core/quota.ts';
import { plural } from '../core/text.ts';
import { importItems } from './apply.ts';
import { loadTracker, objectiveOf, requireItems } from './load.ts';
import { idFrom, redactedFindings } from './todo-text.ts';
import { type ImportFinding, isFinished, TOOLS, type Tool } from './tracker.ts';

export interface ImportInput {
  tool: Tool;
  path: string;
  dry_run?: boolean;
}

/** Brings another tool's items into one Goal, in one commit. Items that are here already stay as they are. */
export async function importTracker(session: Session, input: ImportInput, progress?: (step: string) => void) {
  const tool = TOOLS[input.tool];
  const namedGoal = session.identity.declared.goal_id;
  progress?.(`Reading ${tool} data from ${input.path}`);
  const tracker = loadTracker(input.tool, resolve(session.options.cwd, input.path), namedGoal);
  requireItems(input.tool, input.path, tracker);
  const { items, findings } = tracker;

  /** The Goal that the user named, else the open one, else one named after the tracker. It is created if it is new. */
  const targetGoal = (tx: Draft) => {
    const joinsOpenGoal = !tracker.isOwnGoal && openGoalIds(tx.state).length > 0;
    const id = namedGoal ? typedId(namedGoal) : joinsOpenGoal ? session.goal(tx).goal.id : idFrom(tracker.name);
    if (goalExists(tx.state, id)) return session.goal(tx, id);
    // A plan's size sets its quota. A tracker's size says nothing of how much should be done in a day.
    const isPlan = input.tool === 'markdown' || input.tool === 'ralph';
    const quota = isPlan ? quotaFor(items.filter((item) => !isFinished(item)).length) : undefined;
    return createGoal(tx, { id, objective: objectiveOf(input.tool, tracker), quota });
  };
  // What `decide` returns is stored in the commit. Findings can be many, so they are passed out here instead.
  let importFindings: ImportFinding[] = [];
  const decide = (tx: Draft) => {
    const g = targetGoal(tx);
    const { counts, heldGate, findings } = importItems(tx, g, tool, items);
    importFindings = findings;
    return { goal_id: g.goal.id, ...counts, held_gate: heldGate };
  };
  progress?.(
    `Read ${plural(items.length, 'item')}; ${input.dry_run ? 'comparing with the state' : 'writing what is new in one commit'}`,
  );
  // A plan is tried before its first run, which is what creates the state.
  const onEmptyState = (error: unknown) => {
    if (!(error instanceof LoopxError && error.code === 'not_initialized')) throw error;
    return { ok: true as const, revision: null, warnings: undefined, ...decide(emptyDraft(session)) };
  };
  const reply = input.dry_run
    ? { ...(await session.read(decide).catch(onEmptyState)), changed: false }
    : await session.write(`import ${input.tool}`, items, decide);

  const statuses = new Map<string, number>();
  for (const { sourceStatus } of items) statuses.set(sourceStatus, (statuses.get(sourceStatus) ?? 0) + 1);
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
    findings: redactedFindings([...findings, ...importFindings]),
  };
}
