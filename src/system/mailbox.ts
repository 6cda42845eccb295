/**
 * Requests and replies between two processes, as JSON files in one folder. A sandbox that forbids the network and
 * sockets still lets an agent write files.
 */

import { randomUUID } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, rmSync, watch } from 'node:fs';
import { join } from 'node:path';
import { replaceFile } from './files.ts';
import { sleep } from './lock.ts';
import { readRegularFile } from './user-file.ts';

const [REQUEST, REPLY, OPEN] = ['.request', '.reply', 'open'];

/** Sends a request and waits for its reply. Gives nothing if the folder is not served, or stops being served. */
export async function sendRequest<Reply>(folder: string, request: unknown): Promise<Reply | undefined> {
  const name = join(folder, randomUUID());
  if (!existsSync(join(folder, OPEN))) return undefined;
  replaceFile(name + REQUEST, JSON.stringify(request));
  while (!existsSync(name + REPLY)) {
    if (!existsSync(join(folder, OPEN))) return undefined;
    await sleep(15);
  }
  const reply = JSON.parse(readFileSync(name + REPLY, 'utf8'));
  rmSync(name + REPLY);
  return reply;
}

/** Answers requests until the returned function is called, which waits for those under way. `answer` must not throw. */
export function serveRequests<Request>(folder: string, answer: (request: Request) => Promise<unknown>) {
  const running = new Set<Promise<unknown>>();
  const take = async (file: string) => {
    const text = readRegularFile(file, 'the request');
    rmSync(file);
    replaceFile(file.slice(0, -REQUEST.length) + REPLY, JSON.stringify(await answer(JSON.parse(text))));
  };
  const look = () => {
    for (const name of existsSync(folder) ? readdirSync(folder) : []) {
      if (!name.endsWith(REQUEST)) continue;
      // A file that is no request gets no reply.
      const work = take(join(folder, name)).catch(() => rmSync(join(folder, name), { force: true, recursive: true }));
      running.add(work);
      work.finally(() => running.delete(work));
    }
  };
  replaceFile(join(folder, OPEN), '');
  const watcher = watch(folder, look).on('error', () => undefined);
  // Some file systems report no changes.
  const timer = setInterval(look, 500);
  return async () => {
    watcher.close();
    clearInterval(timer);
    await Promise.all(running);
    rmSync(join(folder, OPEN), { force: true });
  };
}
