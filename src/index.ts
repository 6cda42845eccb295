import { Session, type SessionOptions } from './app/session.ts';

/** Opens the repository at `cwd`. Every use case takes the session first, and answers as the command's `--json` does. */
export const open = (options: Partial<SessionOptions> = {}) =>
  Session.open({ cwd: process.cwd(), env: process.env, ...options });

export { agentVision, listAgents } from './app/agent.ts';
export { closeGoal } from './app/close.ts';
export { setQuota, shouldRun, showQuota } from './app/decision.ts';
export { completeTodo } from './app/done.ts';
export { addEvidence, listEvidence, runEvidence } from './app/evidence.ts';
export { type FinishInput, finishTurn, renewTurn } from './app/finish.ts';
export { answerGate, editGate, type GateView, listGates, openGate, showGate, withdrawGate } from './app/gate.ts';
export { applyPlan, editGoal, listGoals, type PlanSource, pauseGoal, resumeGoal, showGoal } from './app/goal.ts';
export { type InitInput, init } from './app/init.ts';
export { type LogEntry, type LogFilter, log } from './app/log.ts';
export type { CallOptions, Reply, Session, SessionOptions, Written } from './app/session.ts';
export { type StartGoalInput, startGoal } from './app/start.ts';
export { status } from './app/status.ts';
export {
  addTodo,
  claimTodo,
  deferTodo,
  dropTodo,
  editTodo,
  handOffTodo,
  listTodos,
  noteTodo,
  releaseTodo,
  renewTodo,
  reopenTodo,
  showTodo,
  supersedeTodo,
  type TodoFilter,
  takeOverTodo,
} from './app/todo.ts';
export { currentTurn, type StartedTurn, type StartTurnInput, startTurn } from './app/turn.ts';
export { verify } from './app/verify.ts';
export type { Decision, Mode } from './core/decision.ts';
export { EXIT, LoopxError } from './core/errors.ts';
export type { GoalStatus } from './core/status.ts';
export type { TodoRow, TodoView } from './core/todo/view.ts';
export type { NextActor, Wait } from './core/wait/waits.ts';
export type {
  Agent,
  Config,
  Effect,
  Evidence,
  Gate,
  GatePlan,
  Goal,
  GoalPlan,
  Monitor,
  Plan,
  Receipt,
  Todo,
  TodoPlan,
  Turn,
} from './generated/types.ts';
