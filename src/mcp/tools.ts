import { z } from 'zod';
import { openGate } from '../app/gate/gate.ts';
import { closeGoal } from '../app/goal/close.ts';
import { applyPlan } from '../app/goal/goal.ts';
import { startGoal } from '../app/goal/start.ts';
import { status } from '../app/goal/status.ts';
import { ackHost, cadenceAt } from '../app/host/cadence.ts';
import type { Reply, Session } from '../app/session/session.ts';
import { noteTodo, showTodo, supersedeTodo } from '../app/todo/todo.ts';
import { finishTurn } from '../app/turn/finish.ts';
import { type StartedTurn, startTurn } from '../app/turn/start.ts';
import { decisionText } from '../render/decision.ts';
import { paintFor } from '../render/paint.ts';
import { statusText } from '../render/status.ts';
import { asLane } from './call.ts';
import type { Person } from './person.ts';

export interface Tool<Shape extends z.ZodRawShape = z.ZodRawShape> {
  description: string;
  input: Shape;
  readOnly?: boolean;
  /** The lines that the model reads. */
  run(session: Session, input: z.infer<z.ZodObject<Shape>>, person: Pick<Person, 'ask'>): Promise<string[]>;
}

const tool = <Shape extends z.ZodRawShape>(spec: Tool<Shape>) => spec as unknown as Tool;
const plain = paintFor({}, false);
const notes = ({ warnings = [] }: Reply) => warnings.map((warning) => `Note: ${warning}`);
const text = z.string().optional();
const texts = z.array(z.string()).optional();
const flag = z.boolean().optional();

/** The packet, or why there is none and what the host should do meanwhile. */
async function turnLines(session: Session, started: StartedTurn & Reply): Promise<string[]> {
  if (started.packet) return [started.packet, 'Use the loopx tools in place of these loopx commands.'];
  const { action, wake_after_s, rrule } = started.scheduler;
  if (action === 'stop') return [decisionText(started, plain), 'No turn. Stop.'];
  const cadence = started.agent_id && (await cadenceAt(session, started.revision)).cadence_status;
  return [
    decisionText(started, plain),
    `No turn. Wait: end your reply. A host that can wake you should do so in ${wake_after_s} seconds.`,
    ...(cadence ? [`The cadence is ${cadence}: ${rrule}`] : []),
  ];
}

export const TOOLS: Record<string, Tool> = {
  join: tool({
    description:
      'Join a Goal as an agent; call it first. A new goal_id with an objective starts a Goal. agent_id continues that agent, or with new_peer registers it. If a choice is missing, the error lists the choices: ask the user.',
    input: {
      goal_id: text,
      agent_id: text,
      host_surface: text,
      new_peer: flag,
      objective: text,
      acceptance: z.array(z.union([z.string(), z.strictObject({ text: z.string(), check: text })])).optional(),
      checks: texts,
      done_when: z.enum(['validated', 'pushed', 'merged']).optional(),
      stop_condition: text,
      capabilities: texts,
    },
    async run(session, { goal_id, agent_id, host_surface, ...input }) {
      const declared = session.identity.declared;
      const as = session.with({
        goal_id: goal_id ?? declared.goal_id,
        agent_id: declared.agent_id ?? agent_id,
        host_surface: host_surface ?? declared.host_surface,
      });
      const { actor } = as.context();
      const joined = await startGoal(as.with({ actor: { ...actor, host: actor.host ?? 'mcp' } }), input);
      return [`You are agent ${joined.agent_id} of Goal ${joined.goal_id}. Call turn_start.`, ...notes(joined)];
    },
  }),
  status: tool({
    description: 'Where each Goal stands, whom it waits for and who acts next. With todo: that Todo in full.',
    input: { todo: text },
    readOnly: true,
    run: async (session, { todo }) => [
      todo ? JSON.stringify((await showTodo(session, { id: todo })).todo) : statusText(await status(session), plain),
    ],
  }),
  plan: tool({
    description:
      'Add Todos, or change them by id. Fields left out stay. checks are names from .loopx/config.yaml; write_scope is globs; priority 0 is highest; defer_until is a Condition such as todo_done:ID or ci_passed:PR. supersede replaces a Todo by another.',
    input: {
      todos: z.array(
        z.looseObject({
          id: text,
          title: text,
          body: text,
          priority: z.number().optional(),
          depends_on: texts,
          checks: texts,
          write_scope: texts,
          defer_until: text,
          pr: z.number().optional(),
        }),
      ),
      supersede: z.array(z.strictObject({ id: z.string(), by: z.string() })).optional(),
    },
    async run(caller, { todos, supersede = [] }) {
      const session = asLane(caller);
      const { applied, ...reply } = await applyPlan(session, { plan: { todos } });
      for (const pair of supersede) await supersedeTodo(session, pair);
      return [
        `Added ${applied.added}, changed ${applied.changed} and superseded ${supersede.length}.`,
        ...notes(reply),
      ];
    },
  }),
  turn_start: tool({
    description:
      'Claim the next piece of work and get its packet, or learn that you must wait or stop. Repeats the packet of an open turn. resume takes over your turn from another work tree. rrule acknowledges what you read back from your heartbeat.',
    input: { resume: flag, rrule: text },
    async run(caller, { rrule, resume }, person) {
      const session = asLane(caller);
      if (rrule) await ackHost(session, { rrule });
      const first = await startTurn(session, { resume });
      const gates = first.turn ? [] : first.waiting_on.flatMap(({ kind, id }) => (kind === 'gate' ? id : []));
      const answers = await person.ask(session, first.revision, gates);
      const started = answers.length ? await startTurn(session, { resume }) : first;
      return [...answers, ...(await turnLines(session, started)), ...notes(started)];
    },
  }),
  turn_finish: tool({
    description:
      'End your turn, saying what you did and why. Set done only if the Todo is complete. loopx runs the checks itself.',
    input: { summary: z.string(), done: flag },
    async run(session, input) {
      const ended = await finishTurn(asLane(session), input);
      return [
        `Outcome: ${ended.outcome}${ended.todo ? ` on ${ended.todo.id}` : ''}. ${ended.next.reason}.`,
        ...notes(ended),
      ];
    },
  }),
  note: tool({
    description: 'Leave a note on a Todo for the next agent: a decision, its reason, an expected failure.',
    input: { todo: z.string(), text: z.string() },
    run: async (session, { todo, text }) => ['Noted.', ...notes(await noteTodo(asLane(session), { id: todo, text }))],
  }),
  ask: tool({
    description:
      'Ask a person, and block the Todos in blocks, or the whole Goal, until they answer. With neither it blocks nothing. You cannot answer it yourself.',
    input: { question: z.string(), options: texts, blocks: texts, blocks_goal: flag },
    async run(caller, input, person) {
      const session = asLane(caller);
      const kind = input.blocks?.length || input.blocks_goal ? 'user_gate' : 'user_action';
      const opened = await openGate(session, { ...input, kind });
      const answers = await person.ask(session, opened.revision, [opened.gate.id]);
      return answers.length ? answers : [`Gate ${opened.gate.id} is open. Do not guess its answer.`, ...notes(opened)];
    },
  }),
  close: tool({
    description: 'Run the final audit, when a packet asks for it. It closes the Goal if its acceptance holds.',
    input: {},
    async run(session) {
      const closed = await closeGoal(asLane(session));
      return [`Goal ${closed.goal_id} is ${closed.goal.status}.`, ...notes(closed)];
    },
  }),
};
