import { isatty } from 'node:tty';
import type { Io } from './command.ts';
import { main } from './main.ts';

const writer = (stream: 'stdout' | 'stderr') => {
  let listening = false;
  return (text: string) => {
    // A reader such as `head` may leave early, which is no fault.
    if (!listening) process[stream].on('error', () => undefined);
    listening = true;
    process[stream].write(text);
  };
};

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
  out: writer('stdout'),
  err: writer('stderr'),
  terminal: isatty(1),
  confirm: isatty(2) && isatty(0) ? confirm : undefined,
  signal: interruption.signal,
  holdExit: () => {
    held = true;
  },
};

main(process.argv.slice(2), io).then((code) => {
  process.exitCode = code;
});
