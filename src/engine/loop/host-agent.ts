import { hostOf } from '../../agents/catalog.ts';
import { programProblem } from '../../agents/program.ts';
import type { TurnAgent } from '../../agents/turn/run.ts';
import type { Session } from '../../app/session/session.ts';
import { requireAgent } from '../../core/agent.ts';

/** The host that was found fit in an environment. Asking for a version can take a second, and a loop comes here each turn. */
const probed = new WeakMap<object, unknown>();

async function threadIdOf(session: Session): Promise<string | undefined> {
  const { identity } = session;
  const boundThread = () => session.peek((tx) => requireAgent(tx, session.goal(tx)).thread);
  return identity.declared.thread_id ?? identity.threadIdOf(await boundThread());
}

/** What runs a turn on this host with nobody at it, once its program is known to be there and new enough. */
export async function hostAgent(session: Session, surface: string): Promise<TurnAgent | undefined> {
  const host = hostOf(surface);
  const cwd = session.repo.top ?? session.options.cwd;
  const { env } = session.options;
  const problem = probed.get(env) === host ? undefined : await programProblem(host, cwd, session.launcher);
  if (problem) throw problem;
  probed.set(env, host);
  const driver = host.driver?.({ threadId: await threadIdOf(session), local: session.local });
  return driver ? { driver } : host.preset && { preset: host.preset.name };
}
