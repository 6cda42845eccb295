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

/** What a host's own environment says about where a command runs. */
export interface Runtime {
  /** The surfaces that it leaves open. One alone is proof. */
  surfaces: string[];
  thread?: string;
}

type Env = Record<string, string | undefined>;

/** One entry for each host that left its mark. Several mean that one host runs inside another. */
export function runtimesIn(env: Env): Runtime[] {
  const marks: [mark: string | undefined, surfaces: string[], thread: string | undefined][] = [
    [env.CLAUDECODE, ['claude-code'], env.CLAUDE_CODE_SESSION_ID],
    [env.CODEX_THREAD_ID, ['codex-app', 'codex-app-ssh', 'codex-cli-tui'], env.CODEX_THREAD_ID],
    [env.GEMINI_CLI, ['gemini-cli'], undefined],
    [env.COPILOT_CLI, ['copilot-cli'], env.COPILOT_AGENT_SESSION_ID],
    [env.DSH_SESSION_ID, ['deepseek-harness'], env.DSH_SESSION_ID],
    [env.PI_CODING_AGENT, ['pi'], env.PI_SESSION_ID],
    [env.OPENCODE, [env.OPENCODE_SESSION_ID ? 'opencode2' : 'opencode'], env.OPENCODE_SESSION_ID],
  ];
  const known = marks.flatMap(([mark, surfaces, thread]) => (mark ? { surfaces, thread: thread || undefined } : []));
  // The agents of Cursor and of Copilot in an editor have no surface of their own. Many others set AI_AGENT.
  const isOtherAgent = env.CURSOR_AGENT || env.COPILOT_AGENT || env.AI_AGENT;
  return known.length === 0 && isOtherAgent ? [{ surfaces: ['other-agent', 'shell'] }] : known;
}
