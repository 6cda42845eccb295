import type { Env } from '../system/process-launch.ts';
/** The ids of the hosts. They stand apart from the catalog, since every command needs them and few need the rest. */
export const SURFACES = [
  'codex-app',
  'codex-app-ssh',
  'codex-cli-tui',
  'claude-code',
  'gemini-cli',
  'copilot-cli',
  'opencode',
  'opencode2',
  'pi',
  'kunluncode',
  'deepseek-harness',
  'shell',
  'other-agent',
] as const;
export type Surface = (typeof SURFACES)[number];

/** What a host's own environment says about where a command runs. */
export interface Runtime {
  name: string;
  /** The surfaces that the command may be running on. If there is only one, it is certain. */
  surfaces: string[];
  thread?: string;
}

/** Its editor extensions set `CLAUDECODE` in a person's terminals too. Only Claude Code itself sets the others. */
function isClaudeCode(env: Env): boolean {
  const isOwnChild = env.CLAUDE_CODE_CHILD_SESSION || env.CLAUDE_CODE_ENTRYPOINT || env.CLAUDE_CODE_SESSION_ID;
  const isInEditor = env.CLAUDE_CODE_SSE_PORT || env.TERM_PROGRAM || env.TERMINAL_EMULATOR;
  return !!env.CLAUDECODE && (!!isOwnChild || !isInEditor);
}

/** One entry for each host that left its mark. Several mean that one host runs inside another. */
export function runtimesIn(env: Env): Runtime[] {
  const marks: [name: string, mark: unknown, surfaces: string[], thread: string | undefined][] = [
    ['Claude Code', isClaudeCode(env), ['claude-code'], env.CLAUDE_CODE_SESSION_ID],
    ['Codex', env.CODEX_THREAD_ID, ['codex-app', 'codex-app-ssh', 'codex-cli-tui'], env.CODEX_THREAD_ID],
    ['Gemini CLI', env.GEMINI_CLI, ['gemini-cli'], undefined],
    ['Copilot CLI', env.COPILOT_CLI, ['copilot-cli'], env.COPILOT_AGENT_SESSION_ID],
    ['DeepSeek Harness', env.DSH_SESSION_ID, ['deepseek-harness'], env.DSH_SESSION_ID],
    ['Pi', env.PI_CODING_AGENT, ['pi'], env.PI_SESSION_ID],
    ['OpenCode', env.OPENCODE, [env.OPENCODE_SESSION_ID ? 'opencode2' : 'opencode'], env.OPENCODE_SESSION_ID],
  ];
  const known = marks.flatMap(([name, mark, surfaces, thread]) =>
    mark ? { name, surfaces, thread: thread || undefined } : [],
  );
  // The agents of Cursor and of Copilot in an editor have no surface of their own. Many others set AI_AGENT.
  const isOtherAgent = env.CURSOR_AGENT || env.COPILOT_AGENT || env.AI_AGENT;
  return known.length === 0 && isOtherAgent ? [{ name: 'an agent', surfaces: ['other-agent', 'shell'] }] : known;
}
