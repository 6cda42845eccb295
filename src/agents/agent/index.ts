export { PRESETS, presetOf, presetProblem, presetRunBy, presetsOnPath } from './catalog.ts';
export type { Preset } from './preset.ts';
export { runAgentTurn } from './run.ts';
export type { AgentResult, AgentSpec, McpServer, ReportedLimit, TurnRequest } from './turn.ts';
