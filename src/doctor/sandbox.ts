import { cannotStart, openSandbox, requireSensibleAllowances, sandboxChoice } from '../app/session/sandbox.ts';
import type { Session } from '../app/session/session.ts';
import type { Finding } from './checks.ts';

/** Starts one command in the sandbox. Only a runner needs that to work, so a failure is a warning. */
export async function checkSandbox(session: Session): Promise<Finding> {
  const { mode, by } = sandboxChoice(session);
  if (mode === 'off') return { status: 'ok', message: `off, by ${by}`, next: [] };
  const { sandbox, close } = await openSandbox(session, mode);
  try {
    requireSensibleAllowances(sandbox, session);
    const problem = await sandbox.problem();
    const confined = mode === 'agent' ? `agents, and by ${by} no checks` : 'agents and checks';
    if (!problem) return { status: 'ok', message: `it starts, and a runner confines ${confined}`, next: [] };
    const { message, next } = cannotStart(problem);
    return { status: 'warn', message, next };
  } finally {
    await close();
  }
}
