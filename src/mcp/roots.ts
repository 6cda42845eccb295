import { existsSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import type { Server } from '@modelcontextprotocol/sdk/server/index.js';
import type { Session } from '../app/session/session.ts';
import { invalid, LoopxError } from '../core/errors.ts';
import { listed, shellWord } from '../core/text.ts';

const isNoRepository = (error: unknown) => error instanceof LoopxError && error.code === 'not_a_repository';

/** The folders that the client has open. They are asked for each time, since the user may open others. */
async function rootsOf(server: Server): Promise<string[]> {
  if (!server.getClientCapabilities()?.roots) return [];
  const { roots } = await server.listRoots();
  return roots.map(({ uri }) => fileURLToPath(uri)).filter((folder) => existsSync(folder));
}

/** Opens the repository in which the server was started or, where that is none, the one among the client's roots. */
export async function openProject(server: Server, cwd: string, open: (cwd: string) => Promise<Session>) {
  try {
    return await open(cwd);
  } catch (error) {
    if (!isNoRepository(error)) throw error;
    const found = new Map<string, Session>();
    for (const root of await rootsOf(server)) {
      const session = await open(root).catch((each) => (isNoRepository(each) ? undefined : Promise.reject(each)));
      if (session) found.set(session.repo.top ?? root, session);
    }
    const [only, other] = found.values();
    if (!only) throw error;
    if (!other) return only;
    const folders = [...found.keys()];
    throw invalid(
      'not_a_repository',
      `The server was started outside a repository, and the client has several open: ${listed(folders)}. Ask the user to start it in one.`,
      ...folders.map((folder) => `git -C ${shellWord(folder)} loopx mcp`),
    );
  }
}
