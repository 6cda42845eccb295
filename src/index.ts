import type { SessionOptions } from './app/session/session.ts';
import { openSession } from './open.ts';

/** Opens the repository at `cwd`. Every use case takes the session first, and answers as the command's `--json` does. */
export const open = (options: Partial<SessionOptions> = {}) =>
  openSession({ cwd: process.cwd(), env: process.env, ...options });

export { agentVision, listAgents } from './app/agent/agent.ts';
export { declareEffect, listEffects, readBackEffects } from './app/condition/effect.ts';
export { addMonitor, listMonitors, pollMonitors, removeMonitor } from './app/condition/monitor.ts';
export { addEvidence, listEvidence, runEvidence } from './app/evidence/evidence.ts';
export { answerGate, editGate, type GateView, listGates, openGate, showGate, withdrawGate } from './app/gate/gate.ts';
export { closeGoal } from './app/goal/close.ts';
export {
  applyPlan,
  editGoal,
  listGoals,
  type PlanSource,
  pauseGoal,
  previewPlan,
  resumeGoal,
  showGoal,
} from './app/goal/goal.ts';
export { noteGoal, searchNotes } from './app/goal/notes.ts';
export { qualifyGoal } from './app/goal/qualify.ts';
export { type StartGoalInput, startGoal } from './app/goal/start.ts';
export type { Status, StatusInput } from './app/goal/status.ts';
export { status } from './app/goal/status.ts';
export { bootstrapHost } from './app/host/bootstrap.ts';
export { ackHost } from './app/host/cadence.ts';
export { type InstallInput, installHost, listHosts, uninstallHost } from './app/host/install.ts';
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
export { setQuota, shouldRun, showQuota } from './app/quota/quota.ts';
export type { CallOptions, Reply, Session, SessionOptions, Written } from './app/session/session.ts';
export { type InitInput, init } from './app/state/init.ts';
export { type LogEntry, type LogFilter, log } from './app/state/log.ts';
export { setUp } from './app/state/set-up.ts';
export { verify } from './app/state/verify.ts';
export { approvePlan, revertTodo, steerGoal } from './app/steering/steer.ts';
export { completeTodo } from './app/todo/done.ts';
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
} from './app/todo/todo.ts';
export { type FinishInput, finishTurn, renewTurn } from './app/turn/finish.ts';
export { currentTurn, type StartedTurn, type StartTurnInput, startTurn } from './app/turn/start.ts';
export type { Decision, Mode } from './core/decision.ts';
export { EXIT, LoopxError } from './core/errors.ts';
export type { BranchVerdict } from './core/proof/branch-verdict.ts';
export type { GoalStatus } from './core/status.ts';
export type { TodoRow, TodoView } from './core/todo/view.ts';
export type { NextActor, Wait } from './core/wait/waits.ts';
export { type DoctorInput, doctor } from './doctor/doctor.ts';
export type { AgentFunction, RunEvent, RunnerAgent, RunOptions, TurnReport, WaitOptions } from './engine/loop/index.ts';
export { type LoopReport, runLoop, runOnce, waitForWork } from './engine/loop/index.ts';
export { type ProveInput, prove } from './engine/prove/prove.ts';
export { runGoals } from './engine/run-goals.ts';
export type { RunHooks, RunInput, RunReport, SupervisorEvent } from './engine/supervisor/options.ts';
export { setupGitea } from './forge/gitea/setup.ts';
export { syncGitea } from './forge/gitea/sync.ts';
export { setupGitHub } from './forge/github/setup/setup.ts';
export { syncGitHub } from './forge/github/sync.ts';
export { addTodoFromIssue } from './forge/issues/todo.ts';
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
export { type ImportInput, importTracker } from './importers/import.ts';
export { exportCsv, exportPlan, exportRecords } from './reports/export.ts';
export { type GoalReport, goalReport } from './reports/goal-report.ts';
export { reportMarkdown } from './reports/hand-over.ts';
export { compareRuns } from './reports/run-files.ts';
