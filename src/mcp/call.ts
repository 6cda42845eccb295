import { runtimesIn } from '../agents/runtime.ts';
import type { Session, SessionOptions } from '../app/session/session.ts';
import { refused } from '../core/errors.ts';
import { openSession } from '../open.ts';

/** A server that announces this gets Codex's sandbox with each call. */
export const CODEX_SANDBOX = 'codex/sandbox-state-meta';

type Meta = Record<string, unknown> | undefined;

/** Codex runs MCP servers outside its sandbox. Checks execute the agent's code, so they go back inside. */
function sandboxOf(meta: Meta): string[] {
  const launcher = meta?.['codex/sandbox-launcher'] as { codexExecutable?: string } | undefined;
  const state = meta?.[CODEX_SANDBOX];
  const which = state ? ['--sandbox-state-json', JSON.stringify(state)] : ['-c', 'sandbox_mode=workspace-write'];
  return [launcher?.codexExecutable ?? 'codex', 'sandbox', ...which, '--'];
}

/** The session of one tool call. Where the host names no thread, the connection stands for one. */
export function sessionFor(
  base: SessionOptions,
  call: { client?: string; meta: Meta; connection: string; signal: AbortSignal },
) {
  const isCodex = call.client === 'codex-mcp-client';
  // Codex gives a server no environment of its own: what a shell would find there comes with each call.
  const env = isCodex ? { ...base.env, CODEX_THREAD_ID: String(call.meta?.threadId ?? call.connection) } : base.env;
  const hasThread = env.LOOPX_THREAD_ID || runtimesIn(env).some(({ thread }) => thread);
  return openSession({
    ...base,
    env,
    thread_id: base.thread_id ?? (hasThread ? undefined : call.connection),
    sandbox: isCodex ? sandboxOf(call.meta) : undefined,
    signal: base.signal ? AbortSignal.any([base.signal, call.signal]) : call.signal,
    interactive: false,
    command: undefined,
  });
}

/** A model makes every tool call, so none may be recorded as a person's, even in a folder that a person shares. */
export function asAgent(session: Session): Session {
  const { actor } = session.context();
  if (actor.kind !== 'agent') throw refused('agent_required', 'This conversation has no agent yet. Call join first.');
  return session.with({ actor: { kind: 'agent', id: actor.id, host: actor.host ?? 'mcp', thread: actor.thread } });
}
