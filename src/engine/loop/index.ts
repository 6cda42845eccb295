export { type LoopReport, runLoop, runOnce } from './loop.ts';
export type { AgentFunction, RunEvent, RunnerAgent, RunOptions, TurnReport, WaitOptions } from './options.ts';
export { waitForWork } from './wait.ts';
