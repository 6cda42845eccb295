import { Session, type SessionOptions } from './app/session.ts';

/** Opens the repository at `cwd`. Every use case takes the session first, and answers as the command's `--json` does. */
export const open = (options: Partial<SessionOptions> = {}) =>
  Session.open({ cwd: process.cwd(), env: process.env, ...options });

export { agentVision, listAgents } from './app/agent.ts';
export { closeGoal } from './app/close.ts';
export { setQuota, shouldRun, showQuota } from './app/decision.ts';
export { type DoctorInput, doctor } from './app/doctor/index.ts';
export { completeTodo } from './app/done.ts';
export { addEvidence, listEvidence, runEvidence } from './app/evidence.ts';
export { type FinishInput, finishTurn, renewTurn } from './app/finish.ts';
export { answerGate, editGate, type GateView, listGates, openGate, showGate, withdrawGate } from './app/gate.ts';
export { addTodoFromIssue } from './app/github/issue.ts';
export { setupGitHub } from './app/github/setup.ts';
export { syncGitHub } from './app/github/sync.ts';
export { applyPlan, editGoal, listGoals, type PlanSource, pauseGoal, resumeGoal, showGoal } from './app/goal.ts';
export { bootstrapHost } from './app/host/bootstrap.ts';
export { ackHost } from './app/host/cadence.ts';
export { type InstallInput, installHost, listHosts, uninstallHost } from './app/host/install.ts';
export { setUp } from './app/host/set-up.ts';
export { type ImportInput, importTracker } from './app/import/import.ts';
export { type InitInput, init } from './app/init.ts';
export { type LogEntry, type LogFilter, log } from './app/log.ts';
export {
  acceptProposal,
  diffProposal,
  listProposals,
  type OpenProposalInput,
  openProposal,
  type ProposalInput,
  type Review,
  rejectProposal,
} from './app/proposal/index.ts';
export { exportCsv, exportPlan, exportRecords } from './app/report/export.ts';
export { reportMarkdown } from './app/report/markdown.ts';
export { type GoalReport, goalReport } from './app/report/report.ts';
export { compareRuns } from './app/report/runs.ts';
export { declareEffect, listEffects, readBackEffects } from './app/run/effect.ts';
export { type LoopReport, runLoop, runOnce } from './app/run/loop.ts';
export { addMonitor, listMonitors, pollMonitors, removeMonitor } from './app/run/monitor.ts';
export type { AgentFunction, RunEvent, RunnerAgent, RunOptions, TurnReport, WaitOptions } from './app/run/options.ts';
export { qualifyGoal } from './app/run/qualify.ts';
export { waitForWork } from './app/run/wait.ts';
export type { CallOptions, Reply, Session, SessionOptions, Written } from './app/session.ts';
export { type StartGoalInput, startGoal } from './app/start.ts';
export type { Status, StatusInput } from './app/status.ts';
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
