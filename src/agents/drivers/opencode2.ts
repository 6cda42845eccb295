import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../core/errors.ts';
import { output } from '../program.ts';
import type { Driver } from './driver.ts';

/** Runs each turn in the user's own OpenCode 2 session. `opencode2 api` finds their server and signs in to it. */
export const opencode2Worker =
  (cwd: string, sessionId: string): Driver =>
  async ({ prompt, env: turnEnv, signal }) => {
    // `api` may start the user's server, whose other sessions must not act as this agent.
    const env = Object.fromEntries(Object.entries(turnEnv).filter(([name]) => !name.startsWith('LOOPX_')));
    const session = `session/${encodeURIComponent(sessionId)}`;
    const api = async (method: string, path: string, body?: object) => {
      const argv = ['opencode2', 'api', method, `/api/${path}`, ...(body ? ['--data', JSON.stringify(body)] : [])];
      return JSON.parse((await output(argv, { cwd, env, signal })) || '{}').data;
    };
    try {
      await api('post', `${session}/prompt`, { text: prompt, delivery: 'queue' });
      // The wait is experimental and can end early, so the list of active sessions has the last word.
      do await api('post', `experimental/${session}/wait`).catch(() => sleep(2000, undefined, { signal }));
      while (sessionId in (await api('get', 'session/active')));
      const { outcome } = await api('get', session);
      if (outcome === 'succeeded') return { ok: true };
      return { ok: false, stop: outcome === 'interrupted', summary: `OpenCode 2 reports the run as ${outcome}.` };
    } catch (error) {
      if (signal.aborted)
        await output(['opencode2', 'api', 'post', `/api/${session}/interrupt`], { cwd, env }).catch(() => {});
      return { ok: false, summary: `OpenCode 2 session ${sessionId}: ${messageOf(error)}` };
    }
  };
