import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../core/errors.ts';
import { agentPurpose } from '../turn/purpose.ts';
import { type AppServer, withAppServer } from './app-server.ts';
import type { Driver, DriverContext, DriverEnding, DriverTurn } from './driver.ts';

const PROTOCOL = '2026-07-27';
const JOURNAL = 'kunluncode.json';
const ENDED = ['complete', 'blocked', 'paused', 'budget_limited', 'usage_limited'];

interface NativeGoal {
  status: string;
  mode: string;
  events?: (string | { kind: string })[];
}

/** Remembers the native thread of the work in hand, so that an interrupted run resumes it. */
interface Journal {
  read(): string | undefined;
  write(threadId: string | undefined): void;
}

const isVerified = ({ status, mode, events = [] }: NativeGoal) =>
  status === 'complete' &&
  mode === 'strict' &&
  events.some((event) => (typeof event === 'string' ? event : event.kind) === 'verification_passed');

/** A thread works in the folder in which it was started, so it is resumed only there. */
function journalOf({ local }: DriverContext, { cwd, purpose }: DriverTurn): Journal {
  const { LOOPX_GOAL_ID, LOOPX_AGENT_ID, LOOPX_TODO_ID, LOOPX_TURN_KIND } = purpose?.variables ?? {};
  const work = [LOOPX_GOAL_ID, LOOPX_AGENT_ID, LOOPX_TODO_ID || LOOPX_TURN_KIND].join('/');
  const entries = () => local.read<Record<string, { work: string; threadId?: string }>>(JOURNAL) ?? {};
  return {
    read: () => (entries()[cwd]?.work === work ? entries()[cwd]?.threadId : undefined),
    write: (threadId) => local.write(JOURNAL, { ...entries(), [cwd]: threadId && { work, threadId } }),
  };
}

async function runGoal(
  server: AppServer,
  journal: Journal,
  { cwd, signal, ...turn }: DriverTurn,
): Promise<DriverEnding> {
  const prompt = `${turn.prompt}\n\nDo not run loopx turn finish: the turn ends by itself once your verifier has passed.`;
  const goalOf = async (threadId: string) => {
    const { goal } = await server.request<{ goal?: NativeGoal }>('thread/goal/get', { threadId });
    if (!goal) throw new Error('its thread has no goal');
    return goal;
  };

  async function thread(): Promise<string> {
    const threadId = journal.read();
    const resumed = threadId && (await server.request('thread/resume', { threadId }).catch(() => undefined));
    if (resumed) return threadId;
    const { id } = (await server.request<{ thread: { id: string } }>('thread/start', { cwd })).thread;
    await server.request('thread/goal/set', { threadId: id, objective: prompt, mode: 'strict', requireNoGoal: true });
    journal.write(id);
    return id;
  }

  const { protocolVersion } = await server.request<{ protocolVersion?: string }>('initialize', {
    protocolVersion: PROTOCOL,
    clientInfo: { name: 'loopx-kunluncode', version: '1' },
    capabilities: { experimentalApi: true },
  });
  if (protocolVersion !== PROTOCOL) {
    return {
      ok: false,
      summary: `KunlunCode speaks protocol ${protocolVersion}; loopx needs ${PROTOCOL}.`,
    };
  }
  server.notify('initialized');
  const threadId = await thread();
  let goal = await goalOf(threadId);
  if (!ENDED.includes(goal.status)) {
    await server.request('turn/start', { threadId, input: [{ type: 'text', text: prompt }] });
  }
  for (goal = await goalOf(threadId); !ENDED.includes(goal.status); goal = await goalOf(threadId)) {
    await sleep(500, undefined, { signal });
  }
  journal.write(undefined);
  if (isVerified(goal)) return { ok: true, summary: "KunlunCode's strict goal is complete: verification_passed." };
  const summary = `KunlunCode's goal ended as ${goal.status}, without verification_passed.`;
  return { ok: false, stop: goal.status === 'paused', isLimit: goal.status === 'usage_limited', summary };
}

/** Runs a turn as a strict native goal. It succeeds only once KunlunCode's own verifier has passed. */
export const kunluncodeDriver =
  (context: DriverContext): Driver =>
  (turn) => {
    const { cwd, log, timeoutMs, signal } = turn;
    const flags = ['--listen', 'stdio://', '--cwd', cwd, '--permission-mode', 'auto', '--tool-profile', 'full'];
    const purpose = agentPurpose(turn);
    const launch = { ...purpose, run: ['kunluncode', 'app-server', ...flags], cwd, log, timeoutMs, signal };
    return withAppServer(turn.launcher, launch, (server) => runGoal(server, journalOf(context, turn), turn)).catch(
      (error) => ({ ok: false, summary: `KunlunCode failed: ${messageOf(error)}.` }),
    );
  };
