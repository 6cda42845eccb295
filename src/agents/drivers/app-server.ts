import type { Readable, Writable } from 'node:stream';
import type { Launch, Launcher } from '../../exec/launcher.ts';
import { lineSplitter } from '../../exec/output/lines.ts';

/** A JSON-RPC connection, one message a line. It takes one request at a time. */
export interface AppServer {
  request<T>(method: string, params: object): Promise<T>;
  notify(method: string): void;
}

/** The program closed its output. How it exited then says more. */
class ConnectionClosed extends Error {}

function connect(input: Writable, output: Readable): AppServer {
  const send = (message: object) => void input.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
  let serial = 0;
  let failure: Error | undefined;
  let pending: { resolve(result: unknown): void; reject(error: Error): void } | undefined;
  const fail = (error: Error) => {
    failure ??= error;
    pending?.reject(failure);
  };
  const lines = lineSplitter((line) => {
    try {
      const { id, method, result, error } = JSON.parse(line || '{}');
      if (method && id !== undefined) fail(new Error(`it asked for a person (${method}), and none is there`));
      else if (id === serial && error) pending?.reject(new Error(error.message));
      else if (id === serial) pending?.resolve(result ?? {});
    } catch {
      fail(new Error(`its app-server printed something that is not JSON-RPC: ${line.slice(0, 80)}`));
    }
  });
  output.on('data', lines.write).on('end', () => {
    lines.end();
    fail(new ConnectionClosed());
  });
  return {
    request: <T>(method: string, params: object) =>
      new Promise<T>((resolve, reject) => {
        if (failure) return reject(failure);
        pending = { resolve, reject };
        send({ id: ++serial, method, params });
      }),
    notify: (method) => send({ method, params: {} }),
  };
}

/** Starts a program that speaks JSON-RPC over its standard streams, lets `use` talk to it, and ends it. */
export async function withAppServer<T>(
  launcher: Launcher,
  launch: Launch,
  use: (server: AppServer) => Promise<T>,
): Promise<T> {
  let answer: { value: T } | undefined;
  const { how } = await launcher.run({
    ...launch,
    async talk({ input, output }) {
      try {
        answer = { value: await use(connect(input, output)) };
      } catch (error) {
        if (!(error instanceof ConnectionClosed)) throw error;
      }
    },
  });
  if (!answer) throw new Error(`its app-server ${how}`);
  return answer.value;
}
