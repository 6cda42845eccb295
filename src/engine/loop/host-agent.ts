import { hostOf } from '../../agents/catalog.ts';
import { promptFor } from '../../agents/chat/skill.ts';
import type { Driver } from '../../agents/drivers/driver.ts';
import { kunluncodeDriver } from '../../agents/drivers/kunluncode.ts';
import { opencode2Worker } from '../../agents/drivers/opencode2.ts';
import { programProblem } from '../../agents/program.ts';
import { RUNNER_FINISHES } from '../../app/session/identity.ts';
import type { Session } from '../../app/session/session.ts';
import { requireAgent } from '../../core/agent.ts';
import type { RunnerAgent } from './options.ts';

const JOURNAL = 'kunluncode.json';

/** The host that was found fit in an environment. Asking for a version can take a second, and a loop comes here each turn. */
const probed = new WeakMap<object, unknown>();

const threadAndWorkOf = (session: Session) =>
  session.peek((tx) => {
    const g = session.goal(tx);
    const { id, thread, turn } = requireAgent(tx, g);
    return { thread, work: [g.goal.id, id, turn?.todo ?? turn?.kind].join('/') };
  });

/** A driver as an agent of the shared loop. */
export const driverAgent =
  (session: Session, driver: Driver): RunnerAgent =>
  ({ packet, env, signal }) =>
    driver({ prompt: promptFor(packet), env: { ...session.options.env, ...env }, signal });

const kunluncode =
  (session: Session, cwd: string): RunnerAgent =>
  async ({ packet, env, signal }) => {
    const { work } = await threadAndWorkOf(session);
    const journal = {
      read: () => session.local.read<Record<string, string>>(JOURNAL)?.[work],
      write: (threadId?: string) => session.local.write(JOURNAL, { [work]: threadId }),
    };
    const prompt = `${packet}\n\nDo not run loopx turn finish: the turn ends by itself once your verifier has passed.`;
    return kunluncodeDriver(
      cwd,
      journal,
    )({ prompt, env: { ...session.options.env, ...env, [RUNNER_FINISHES]: '1' }, signal });
  };

/** What runs a turn on this host with nobody at it, once its program is known to be there and new enough. */
export async function hostAgent(session: Session, surface: string): Promise<RunnerAgent | undefined> {
  const host = hostOf(surface);
  const cwd = session.repo.top ?? session.options.cwd;
  const { env } = session.options;
  const problem = probed.get(env) === host ? undefined : await programProblem(host, cwd, env);
  if (problem) throw problem;
  probed.set(env, host);
  if (host.id === 'kunluncode') return kunluncode(session, cwd);
  if (host.id === 'opencode2') {
    const { identity } = session;
    const sessionId = identity.declared.thread_id ?? identity.threadIdOf((await threadAndWorkOf(session)).thread);
    if (sessionId?.startsWith('ses')) return driverAgent(session, opencode2Worker(cwd, sessionId));
  }
  return host.preset && { preset: host.preset.name };
}
