import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../core/errors.ts';
import { appServer } from './app-server.ts';
import type { Driver } from './driver.ts';

const PROTOCOL = '2026-07-27';
const ENDED = ['complete', 'blocked', 'paused', 'budget_limited', 'usage_limited'];

interface NativeGoal {
  status: string;
  mode: string;
  events?: (string | { kind: string })[];
}

/** Remembers the native thread of the work in hand, so that an interrupted run resumes it. */
export interface Journal {
  read(): string | undefined;
  write(threadId: string | undefined): void;
}

const isVerified = ({ status, mode, events = [] }: NativeGoal) =>
  status === 'complete' &&
  mode === 'strict' &&
  events.some((event) => (typeof event === 'string' ? event : event.kind) === 'verification_passed');

/** Runs a turn as a strict native goal. It succeeds only once KunlunCode's own verifier has passed. */
export const kunluncodeDriver =
  (cwd: string, journal: Journal): Driver =>
  async ({ prompt, env, signal }) => {
    const flags = ['--listen', 'stdio://', '--cwd', cwd, '--permission-mode', 'auto', '--tool-profile', 'full'];
    const server = appServer(['kunluncode', 'app-server', ...flags], { cwd, env, signal });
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

    try {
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
      return { ok: false, stop: goal.status === 'paused', summary };
    } catch (error) {
      return { ok: false, summary: `KunlunCode failed: ${messageOf(error)}.` };
    } finally {
      server.close();
    }
  };
