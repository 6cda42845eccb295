// biome-ignore lint/style/noRestrictedImports: it talks to the user's own host program
import spawn from 'cross-spawn';
import { lineSplitter } from '../../exec/output/lines.ts';

/** A JSON-RPC connection to a program, one message a line over its standard streams. */
export function appServer(
  [command = '', ...args]: string[],
  options: { cwd: string; env: NodeJS.ProcessEnv; signal: AbortSignal },
) {
  const child = spawn(command, args, { ...options, stdio: ['pipe', 'pipe', 'inherit'] });
  const send = (message: object) => child.stdin?.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
  let serial = 0;
  let failure: Error | undefined;
  let pending: { resolve(result: unknown): void; reject(error: Error): void } | undefined;
  const fail = (error: Error) => {
    failure ??= error;
    pending?.reject(failure);
  };
  child.on('error', fail).on('close', (code) => fail(new Error(`its app-server exited with ${code}`)));
  child.stdin?.on('error', () => {});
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
  child.stdout?.on('data', lines.write).on('end', lines.end);
  return {
    /** One request at a time. */
    request: <T>(method: string, params: object) =>
      new Promise<T>((resolve, reject) => {
        if (failure) return reject(failure);
        pending = { resolve, reject };
        send({ id: ++serial, method, params });
      }),
    notify: (method: string) => send({ method, params: {} }),
    close() {
      child.stdin?.end();
      child.kill();
    },
  };
}
