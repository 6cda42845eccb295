import { presetOf } from '../../agents/catalog.ts';
import type { Session } from '../../app/session/session.ts';
import { workRecord } from '../../app/todo/work-record.ts';
import { requireCheckable } from '../../core/checks.ts';
import type { Draft } from '../../core/draft.ts';
import { LoopxError, messageOf } from '../../core/errors.ts';
import { randomId } from '../../core/ids.ts';
import { roleOfTurn } from '../../core/limits/roles.ts';
import type { Usage } from '../../core/limits/usage.ts';
import type { GoalState } from '../../core/model.ts';
import { isMachineHeld, startJobTurn, startNamedTurn } from '../../core/turn/job.ts';
import { agentInRole, hasFreeAgent } from '../agent/role-agent.ts';
import { openTurnLog } from '../agent/turn-log.ts';
import { goneCloneError } from '../clone/user-clone-gone.ts';
import type { Lander } from '../landing/lander.ts';
import type { JobView } from '../supervisor/options.ts';
import type { ServedGoal } from '../supervisor/served-goal.ts';
import { takeAuditTurn } from './audit-turn.ts';
import type { Conclusion, JobTurn } from './job-turn.ts';
import { cutShort } from './job-turn.ts';
import { takePlanTurn } from './plan-turn.ts';
import { unknownModelError } from './run-role.ts';
import { takeTodoTurn } from './todo-turn.ts';
import { keepUnwritten } from './unwritten.ts';
import { endJobTurn } from './write-back.ts';

/** What a job needs from its supervisor. */
export interface JobHost {
  /** How many other jobs have no turn. */
  idlePeers(job: Job): number;
  /** Whether this machine may start turns now. */
  mayStart(): boolean;
  /** Counts a fault of a turn that began at that time. Returns whether a person must be asked. */
  countFault(startedAtMs: number): boolean;
  turnEnded(usage: Usage | undefined, isFault: boolean): void;
}

const MOST_REMEMBERED = 8;

type StartedTurn = Pick<JobTurn, 'agentId' | 'turn' | 'goal' | 'todo' | 'recordedTip' | 'spec' | 'role'>;

/** One of the `-j` places for a turn. It goes on with one Goal for as long as that has work for it. */
export class Job {
  isBusy = false;
  current?: JobTurn & { stop(reason: LoopxError): void };
  view: JobView['turn'];
  private lastTodos: string[] = [];

  constructor(
    readonly number: number,
    private readonly host: JobHost,
  ) {}

  /** Takes turns until there is none. Ending one turn and starting the next share a push, unless one agent takes both. */
  async serve(served: ServedGoal, lander: Lander | undefined) {
    const { run } = served;
    for (let next = await this.start(served); next; ) {
      const [job, startedAtMs] = [this.begin(served, next), Date.now()];
      const conclusion = await this.work(job, lander).catch((error: unknown) =>
        cutShort(job.signal.reason ?? goneCloneError(run.clone.user) ?? error),
      );
      if (conclusion.fault) await run.mender.explains(conclusion.fault.message);
      const goesOn = !conclusion.fault && !conclusion.outcome?.limit && !run.named;
      const [ended, started] = await Promise.allSettled([
        this.finish(job, conclusion, startedAtMs),
        goesOn ? this.start(served) : undefined,
      ]);
      served.todoTurns.end(job.turn.id);
      next = started.status === 'fulfilled' ? started.value : undefined;
      if (!next) this.current = this.view = undefined;
      if (conclusion.outcome?.unknownModel) throw unknownModelError(conclusion.outcome);
      if (run.named && ended.status === 'rejected') throw ended.reason;
      for (const each of [ended, started]) if (each.status === 'rejected') run.notice(messageOf(each.reason));
      run.wake();
    }
  }

  private work(job: JobTurn, lander: Lander | undefined): Promise<Conclusion> {
    if (job.todo) return takeTodoTurn(job, job.todo);
    return job.turn.kind === 'audit' ? takeAuditTurn(job, lander) : takePlanTurn(job);
  }

  private async finish(job: JobTurn, conclusion: Conclusion, startedAtMs: number) {
    const { served, turn } = job;
    const { run } = served;
    const ended = await endJobTurn(job, conclusion, () => this.host.countFault(startedAtMs)).catch((error: unknown) => {
      keepUnwritten(job, conclusion.outcome);
      throw error;
    });
    const { outcome, failure, usage, fault } = ended;
    if (!job.todo) served.lastFaults.set(turn.kind, fault?.message);
    this.host.turnEnded(usage, !!fault);
    const hasAsked = !!conclusion.outcome?.result?.question;
    const said = conclusion.outcome?.summary;
    run.emit({ kind: 'ended', goal_id: served.id, turn, hasAsked, said, outcome, failure, usage });
    await run.named?.turnEnded(job, ended);
  }

  private async start(served: ServedGoal): Promise<StartedTurn | undefined> {
    const { run } = served;
    if (!this.host.mayStart()) return undefined;
    const id = randomId('turn', Math.random, 8);
    const decide = (tx: Draft) => {
      const g = served.session.goal(tx);
      const started = startTurnOf(tx, g, served, { id, idlePeers: this.host.idlePeers(this) });
      const todo = g.todos.get(started?.turn.todo ?? '');
      // An agent that has changed a check in the user's own tree needs a turn in which to restore it.
      if (todo && run.named && !workRecord(run.named.user.repo, served.id, todo.id)) requireCheckable(tx, g, todo);
      // Noted before the commit, so that a crash between the two leaves this agent able to go on.
      if (started) run.named?.remember({ turn: started.turn.id });
      return started ? { goal: served.id, lane: started.agent.id, turn: started.turn.id } : {};
    };
    const present = (tx: Draft, started: { turn?: string }) => {
      const g = served.session.goal(tx);
      const agent = [...g.agents.values()].find(({ turn }) => turn && turn.id === started.turn);
      const todo = g.todos.get(agent?.turn?.todo ?? '');
      const found = agent?.turn && {
        agentId: agent.id,
        turn: agent.turn,
        goal: g.goal,
        todo,
        recordedTip: g.progress.tip,
        ...agentInRole(served, g, tx.now, roleOfTurn(agent.turn, todo)),
      };
      return { found };
    };
    const session: Session = served.session.with({
      op_id: `start-${id}`,
      ...(run.named && { actor: run.named.actor }),
    });
    const { found } = await run.persist(() => session.write('turn start', { turn: id }, decide, present));
    return found;
  }

  private begin(served: ServedGoal, found: StartedTurn): JobTurn {
    const { run } = served;
    const log = openTurnLog(served.logFolder, found.turn);
    const view = { ...found.turn, goal_id: served.id, agent: found.agentId, title: found.todo?.title, log };
    const taken = new AbortController();
    const interrupt = () => taken.abort(new LoopxError('interrupted', 'The run was stopped.'));
    if (run.signal.aborted) interrupt();
    this.view = view;
    this.current = {
      ...found,
      served,
      lastTodos: this.lastTodos,
      treeName: `job-${this.number}`,
      session: served.session.with({ actor: run.named?.actor ?? { kind: 'agent', id: found.agentId } }),
      log,
      signal: taken.signal,
      show: (progress) => Object.assign(view, progress),
      stop: (reason) => taken.abort(reason),
    };
    if (found.todo) {
      this.lastTodos = [...this.lastTodos, found.todo.id].slice(-MOST_REMEMBERED);
      served.todoTurns.begin(found.turn.id);
    }
    run.emit({ kind: 'started', goal_id: served.id, turn: found.turn, log });
    return this.current;
  }
}

/** Starts a turn for this run, if it may and there is work. */
export function startTurnOf(
  tx: Draft,
  g: GoalState,
  served: ServedGoal,
  { id, idlePeers }: { id: string; idlePeers: number },
) {
  const { named, lease, process, input } = served.run;
  if (!hasFreeAgent(served, g, tx.now) || !served.isCurrent(g.goal)) return undefined;
  if (named) return startNamedTurn(tx, g, { id, lease, process, actor: named.actor, ...named.openTurns() });
  if (isMachineHeld(g, process.machine)) return undefined;
  const started = startJobTurn(tx, g, { id, idlePeers, jobs: input.jobs, host_surface: 'shell', lease, process });
  if (!started) return undefined;
  const { spec } = agentInRole(served, g, tx.now, roleOfTurn(started.turn, g.todos.get(started.turn.todo ?? '')));
  if ('preset' in spec) started.agent.host_surface = presetOf(spec.preset).surface;
  return started;
}
