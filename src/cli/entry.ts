import { fstatSync, writeSync } from 'node:fs';
import type { Io } from './command.ts';
import { main } from './main.ts';

const STREAMS = ['stdin', 'stdout', 'stderr'] as const;

/** Only a device can be a terminal, and asking loads more of Node than a short command needs. */
const isTerminal = (fd: 0 | 1 | 2) => fstatSync(fd).isCharacterDevice() && !!process[STREAMS[fd]].isTTY;

/** Writes straight to the descriptor, for the same reason. What it does not take at once goes to the stream. */
function writer(fd: 1 | 2) {
  let stream = isTerminal(fd) ? process[STREAMS[fd]] : undefined;
  return (text: string) => {
    let rest = Buffer.from(text);
    try {
      while (!stream && rest.length) rest = rest.subarray(writeSync(fd, rest));
    } catch {
      // A reader such as `head` may leave early, which is no fault.
      stream = process[STREAMS[fd]].on('error', () => undefined);
    }
    stream?.write(rest);
  };
}

async function confirm(question: string): Promise<boolean> {
  const lines = (await import('node:readline/promises')).createInterface({
    input: process.stdin,
    output: process.stderr,
  });
  const answer = await lines.question(`${question} [y/N] `).catch(() => '');
  lines.close();
  return /^y(es)?$/i.test(answer.trim());
}

const interruption = new AbortController();
let held = false;
for (const [signal, code] of [
  ['SIGINT', 130],
  ['SIGTERM', 143],
  ['SIGHUP', 129],
] as const) {
  process.on(signal, () => {
    const again = interruption.signal.aborted;
    interruption.abort();
    if (!held || again) process.exit(code);
  });
}

const io: Io = {
  cwd: process.cwd(),
  env: process.env,
  out: writer(1),
  err: writer(2),
  terminal: isTerminal(1),
  ...(isTerminal(2) && isTerminal(0) && { confirm, keyboard: () => process.stdin }),
  screen:
    isTerminal(2) && process.env.TERM !== 'dumb'
      ? () => ({ columns: process.stderr.columns || 80, rows: process.stderr.rows || 24 })
      : undefined,
  self: [process.execPath, process.argv[1] ?? ''],
  signal: interruption.signal,
  holdExit: () => {
    held = true;
  },
};

main(process.argv.slice(2), io).then((code) => {
  process.exitCode = code;
});
