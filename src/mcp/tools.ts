import { z } from 'zod';
import { listAgents } from '../app/agent/agent.ts';
import { listGates, openGate } from '../app/gate/gate.ts';
import { closeGoal } from '../app/goal/close.ts';
import { applyPlan, showGoal } from '../app/goal/goal.ts';
import { noteGoal, searchNotes } from '../app/goal/notes.ts';
import { startGoal } from '../app/goal/start.ts';
import { status } from '../app/goal/status.ts';
import { ackHost, cadenceAt } from '../app/host/cadence.ts';
import type { Reply, Session } from '../app/session/session.ts';
import { noteTodo, showTodo, supersedeTodo } from '../app/todo/todo.ts';
import { finishTurn } from '../app/turn/finish.ts';
import { type StartedTurn, startTurn } from '../app/turn/start.ts';
import { LoopxError } from '../core/errors.ts';
import { PROOF_TEXT } from '../core/proof/label.ts';
import { quotedIds } from '../core/text.ts';
import { OUTCOMES } from '../core/turn/outcome.ts';
import { decisionText } from '../render/decision.ts';
import { notesText } from '../render/notes.ts';
import { paintFor } from '../render/paint.ts';
import { statusText } from '../render/status.ts';
import { asAgent } from './call.ts';
import type { Person } from './person.ts';

export interface Tool<Shape extends z.ZodRawShape = z.ZodRawShape> {
  description: string;
  input: Shape;
  readOnly?: boolean;
  /** The lines that the model reads. */
  run(session: Session, input: z.infer<z.ZodObject<Shape>>, person: Pick<Person, 'ask'>): Promise<string[]>;
}

const tool = <Shape extends z.ZodRawShape>(spec: Tool<Shape>) => spec as unknown as Tool;
const noColour = paintFor({}, false);
const notes = ({ warnings = [] }: Reply) => warnings.map((warning) => `Note: ${warning}`);
const text = z.string().optional();
const texts = z.array(z.string()).optional();
const flag = z.boolean().optional();
const acceptance = z.array(z.union([z.string(), z.strictObject({ text: z.string(), check: text })])).optional();

/** The packet, or why there is none and what the host should do meanwhile. */
async function turnLines(session: Session, started: StartedTurn & Reply): Promise<string[]> {
  if (started.packet) return [started.packet];
  const { action, wake_after_s, rrule } = started.scheduler;
  if (action === 'stop') return [decisionText(started, noColour), 'No turn. Stop.'];
  const cadence = started.agent_id && (await cadenceAt(session, started.revision)).cadence_status;
  return [
    decisionText(started, noColour),
    ...(started.waiting_on[0]?.kind === 'gate' ? ['The tool status, with goal: true, has each question in full.'] : []),
    `No turn. Wait: end your reply. A host that can wake you should do so in ${wake_after_s} seconds.`,
    ...(cadence ? [`The cadence is ${cadence}: ${rrule}`] : []),
  ];
}

/** What a packet may have had to shorten. Replaced answers are left out here too. */
async function goalInFull(session: Session): Promise<string> {
  const [{ goal }, { gates }, { agents }] = [
    await showGoal(session),
    await listGates(session),
    await listAgents(session),
  ];
  const answers = gates.map(({ id, question, answer }) => ({
    id,
    question,
    choice: answer?.choice,
    note: answer?.note,
    instead: answer?.instead,
  }));
  return JSON.stringify({ ...goal, gates: answers, agents: agents.map(({ id, vision }) => ({ id, vision })) });
}

/** A new conversation must learn here which agents there are to continue. */
async function statusLines(session: Session): Promise<string[]> {
  const now = await status(session);
  if (now.goals.length === 0) return ['There is no Goal yet. Call join to start one.'];
  const staffed = now.goals.filter((each) => each.status !== 'closed' && each.agents.length > 0);
  const agents = staffed.map(
    (each) =>
      `The agents of Goal "${each.goal_id}": ${quotedIds(
        each.agents.map(({ id }) => id),
        20,
      )}`,
  );
  return [statusText(now, noColour), ...agents];
}

export const TOOLS: Record<string, Tool> = {
  join: tool({
    description:
      'Call first. A new goal_id, objective and agent_id start a Goal: add acceptance, checks from .loopx/config.yaml and, with a remote, done_when pushed. Else agent_id continues that agent, or with new_peer adds it. Errors list missing choices: ask the user.',
    input: {
      goal_id: text,
      agent_id: text,
      host_surface: text.describe('Your agent host, if loopx asks for it.'),
      new_peer: flag,
      objective: text,
      acceptance,
      checks: texts,
      done_when: z.enum(['validated', 'pushed', 'merged']).optional(),
      stop_condition: text,
      capabilities: texts,
    },
    async run(session, { goal_id, agent_id, host_surface, ...input }) {
      const { declared, markedBy, surface } = session.identity;
      // A client that is none of the known hosts has only one surface to choose from.
      const unknownHost = agent_id && !surface && markedBy.length === 0 ? 'shell' : undefined;
      const as = session.with({
        goal_id: goal_id ?? declared.goal_id,
        agent_id: declared.agent_id ?? agent_id,
        host_surface: host_surface ?? declared.host_surface ?? unknownHost,
      });
      const { actor } = as.context();
      const joined = await startGoal(as.with({ actor: { ...actor, host: actor.host ?? 'mcp' } }), input);
      return [`You are agent "${joined.agent_id}" of Goal "${joined.goal_id}". Call turn_start.`, ...notes(joined)];
    },
  }),
  status: tool({
    description:
      'Where each Goal stands, its agents and who acts next. Or one todo, or the goal with its answers, in full; or search all notes.',
    input: { todo: text, goal: flag, search: text },
    readOnly: true,
    async run(session, { todo, goal, search }) {
      if (todo) return [JSON.stringify((await showTodo(session, { id: todo })).todo)];
      if (search !== undefined) return [notesText(await searchNotes(session, { words: [search] }))];
      return goal ? [await goalInFull(session)] : statusLines(session);
    },
  }),
  plan: tool({
    description:
      'Add Todos, or change them by id. Fields left out stay. checks are names from .loopx/config.yaml; write_scope is globs; priority 0 is highest; defer_until is a Condition such as todo_done:ID. supersede replaces a Todo by another.',
    input: {
      todos: z
        .array(
          z.looseObject({
            id: text,
            title: text,
            body: text,
            priority: z.number().optional(),
            depends_on: texts,
            checks: texts,
            prove: flag.describe('true: must have a test. false: needs none.'),
            write_scope: texts,
            defer_until: text,
            pr: z.number().optional(),
          }),
        )
        .default([]),
      acceptance: acceptance.describe("The Goal's whole acceptance."),
      assumptions: texts,
      supersede: z.array(z.strictObject({ id: z.string(), by: z.string() })).optional(),
    },
    async run(caller, { todos = [], acceptance, assumptions, supersede = [] }) {
      const session = asAgent(caller);
      const { applied, ...reply } = await applyPlan(session, {
        plan: { todos, goal: (acceptance ?? assumptions) && { acceptance, assumptions } },
      });
      for (const pair of supersede) await supersedeTodo(session, pair);
      return [
        `Added ${applied.added}, changed ${applied.changed} and superseded ${supersede.length}.`,
        ...notes(reply),
      ];
    },
  }),
  turn_start: tool({
    description:
      'Claim the next work and get its packet, or learn that you must wait or stop. Repeats the packet of an open turn. resume takes over your turn from another work tree. rrule acknowledges what you read back from your heartbeat.',
    input: { resume: flag, rrule: text },
    async run(caller, { rrule, resume }, person) {
      const session = asAgent(caller);
      if (rrule) await ackHost(session, { rrule });
      const how = { resume, tools: true };
      const first = await startTurn(session, how);
      const gates = first.turn ? [] : first.waiting_on.flatMap(({ kind, id }) => (kind === 'gate' ? id : []));
      const answers = await person.ask(session, first.revision, gates);
      const started = answers.length ? await startTurn(session, how) : first;
      return [...answers, ...(await turnLines(session, started)), ...notes(started)];
    },
  }),
  turn_finish: tool({
    description:
      'End your turn, saying what you did and why. Give the outcome of a Todo: done, partial or stuck. loopx runs the checks.',
    input: {
      summary: z.string(),
      outcome: z.enum(OUTCOMES).optional(),
      done: flag,
      wip: flag,
      check_change: text.describe('Why an old test had to change or go.'),
      untested: text.describe('Why changed code has no test.'),
    },
    async run(session, input) {
      const ended = await finishTurn(asAgent(session), input);
      const label = ended.todo?.proof ? ` (${PROOF_TEXT[ended.todo.proof]})` : '';
      return [
        `Outcome: ${ended.outcome}${ended.todo ? ` on ${ended.todo.id}` : ''}${label}. ${ended.next.reason}. Call turn_start.`,
        ...notes(ended),
      ];
    },
  }),
  note: tool({
    description:
      'Note a decision, its reason or a failure on a todo, for the next agent. With no todo: a lesson for the whole Goal.',
    input: { todo: text, text: z.string() },
    async run(caller, { todo, text }) {
      const session = asAgent(caller);
      return ['Noted.', ...notes(await (todo ? noteTodo(session, { id: todo, text }) : noteGoal(session, { text })))];
    },
  }),
  ask: tool({
    description:
      'Ask a person, and block the Todos in blocks, or the whole Goal, until they answer. With neither it blocks nothing. You cannot answer it yourself.',
    input: { question: z.string(), options: texts, blocks: texts, blocks_goal: flag },
    async run(caller, input, person) {
      const session = asAgent(caller);
      const kind = input.blocks?.length || input.blocks_goal ? 'user_gate' : 'user_action';
      const opened = await openGate(session, { ...input, kind });
      const answers = await person.ask(session, opened.revision, [opened.gate.id]);
      return answers.length
        ? answers
        : [
            `Gate "${opened.gate.id}" is open. Do not guess its answer.${opened.gate.kind === 'user_gate' ? ' End your turn.' : ''}`,
            ...notes(opened),
          ];
    },
  }),
  close: tool({
    description:
      'End the final audit, with findings on the items that the packet had you try. Closes the Goal if they hold.',
    input: {
      findings: z
        .array(z.strictObject({ item: z.union([z.number(), z.string()]), met: z.boolean(), saw: z.string() }))
        .optional(),
    },
    async run(session, input) {
      try {
        const closed = await closeGoal(asAgent(session), input);
        return [`Goal "${closed.goal_id}" is ${closed.goal.status}.`, ...notes(closed)];
      } catch (error) {
        // An auditor whose findings were recorded has done its part, whatever follows from them.
        if (!(input.findings?.length && error instanceof LoopxError && error.facts.recorded)) throw error;
        return [error.message, 'Your turn has ended. Call turn_start.'];
      }
    },
  }),
};
