import type { RequestHandlerExtra } from '@modelcontextprotocol/sdk/shared/protocol.js';
import type { ServerNotification, ServerRequest } from '@modelcontextprotocol/sdk/types.js';

export type CallContext = RequestHandlerExtra<ServerRequest, ServerNotification>;

const INTERVAL_MS = 5000;

/** Tells the client that a call is alive while `work` runs, so that a long check does not meet its timeout. */
export async function withProgress<T>({ _meta, sendNotification }: CallContext, work: () => Promise<T>): Promise<T> {
  const progressToken = _meta?.progressToken;
  if (progressToken === undefined) return work();
  let progress = 0;
  const timer = setInterval(() => {
    progress += INTERVAL_MS / 1000;
    const params = { progressToken, progress, message: `Still working after ${progress} seconds.` };
    // A client that has gone cannot be told, and its call is aborted anyway.
    sendNotification({ method: 'notifications/progress', params }).catch(() => {});
  }, INTERVAL_MS);
  return work().finally(() => clearInterval(timer));
}
