import type { Piece } from './types.ts';

/** Hosts start loopx through git, which is a real program everywhere; on Windows `loopx` is only a script. */
export const MCP_SERVER = { command: 'git', args: ['loopx', 'mcp'] };

/** Claude Code and Codex share one format for hooks. Both add what this one prints at a session's start to its context. */
export const packetHook = (path: string, event: 'SessionStart' | 'SessionEnd', matcher: string): Piece => ({
  format: 'json',
  path,
  userPath: path,
  at: ['hooks', event],
  item: true,
  value: { matcher, hooks: [{ type: 'command', command: 'git loopx host packet --hook' }] },
});

const HEADER = '// Written by `loopx host install`; `loopx host uninstall` removes it.';

/** The start of each after-compaction script. */
export const PACKET_SCRIPT = `${HEADER}
import { execFile } from 'node:child_process';

/** The packet of the session's open turn, or nothing. */
const openPacket = (cwd, id) =>
  new Promise((resolve) => {
    execFile('git', ['loopx', 'host', 'packet', '--thread-id', id, '--format', 'text'], { cwd }, (_error, text) => resolve(text));
  });
`;

/**
 * The start of each in-session driver. It only carries messages between the host and `loopx host bridge`, which runs
 * the same loop as `turn loop`.
 */
export const bridgeScript = (surface: string) => `${HEADER}
import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';

/** Sessions in which the user typed /loopx and has not interrupted since. */
const sessions = new Map();
/** The exit code while the session has joined no Goal, as when the model is still asking which one to join. */
const UNBOUND = 10;

const loop = {
  arm(id) {
    if (!sessions.has(id)) sessions.set(id, {});
  },
  stop(id) {
    sessions.get(id)?.child?.stdin.end();
    sessions.delete(id);
  },
  /** The model has stopped: report that, with its last message or the error, or start the loop. */
  idle(id, { ok, text, status, cwd, prompt, notify }) {
    const session = sessions.get(id);
    if (!session) return;
    if (session.child) return void session.child.stdin.write(JSON.stringify({ ok, text, status }) + '\\n');
    const args = ['loopx', 'host', 'bridge', '--host-surface', '${surface}', '--thread-id', id, '--format', 'text'];
    const child = spawn('git', args, { cwd, windowsHide: true });
    session.child = child;
    child.stdin.on('error', () => {});
    child.on('error', (error) => notify('loopx did not start: ' + error.message));
    child.on('close', (code) => {
      session.child = undefined;
      if (code !== UNBOUND && sessions.get(id) === session) sessions.delete(id);
    });
    createInterface({ input: child.stderr }).on('line', notify);
    createInterface({ input: child.stdout }).on('line', (line) => {
      if (sessions.get(id) === session) prompt(JSON.parse(line).prompt);
    });
  },
};
`;
