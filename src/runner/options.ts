export type { AgentFunction, RunEvent, RunnerAgent, RunOptions, TurnReport, WaitOptions } from './loop/index.ts';
