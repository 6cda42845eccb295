import { closeSync, constants, fstatSync, openSync, readSync, statSync } from 'node:fs';
import { invalid, messageOf } from '../core/errors.ts';

export const MAX_FILE_BYTES = 8 * 2 ** 20;

const REASONS: Record<string, string> = {
  ENOENT: 'there is no such file',
  ELOOP: 'it is a link that cannot be followed',
  EISDIR: 'it is a folder',
  ERR_ENCODING_INVALID_ENCODED_DATA: 'it is not UTF-8 text; save it as UTF-8',
};

const codeOf = (error: unknown) => (error as NodeJS.ErrnoException).code ?? '';

/** Fills the rest of a buffer as far as one read goes. The program before us may have left the input non-blocking. */
function readSome(file: number, bytes: Buffer, offset: number): number {
  for (;;) {
    try {
      return readSync(file, bytes, offset, bytes.length - offset, null);
    } catch (error) {
      // Windows may report the end of a pipe as an error.
      if (codeOf(error) === 'EOF') return 0;
      if (codeOf(error) !== 'EAGAIN') throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 10);
    }
  }
}

/** Reads to the end, and stops one byte past the limit. The buffer takes memory only as far as it is filled. */
function readAll(file: number, mostBytes: number): Buffer {
  const tooLarge = () => new Error(`it is larger than the limit of ${mostBytes / 2 ** 20} MB`);
  if (fstatSync(file).size > mostBytes) throw tooLarge();
  const bytes = Buffer.allocUnsafe(mostBytes + 1);
  for (let size = 0; size <= mostBytes; ) {
    const count = readSome(file, bytes, size);
    if (count === 0) return bytes.subarray(0, size);
    size += count;
  }
  throw tooLarge();
}

function readPath(path: string, flags: number, read: (file: number) => Buffer): Buffer {
  const file = openSync(path, flags);
  try {
    return read(file);
  } finally {
    closeSync(file);
  }
}

/** Signal handlers cannot run while a read blocks. Without them, Ctrl-C ends the process at once. */
function withoutSignalHandlers(read: () => Buffer): Buffer {
  const handlers = ['SIGINT', 'SIGTERM', 'SIGHUP'].map((signal) => ({
    signal,
    listeners: process.rawListeners(signal),
  }));
  for (const { signal } of handlers) process.removeAllListeners(signal);
  try {
    return read();
  } finally {
    for (const { signal, listeners } of handlers)
      for (const listener of listeners) process.on(signal, listener as () => void);
  }
}

function asText(name: string, read: () => Buffer): string {
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(read());
  } catch (error) {
    throw invalid('unreadable_file', `Cannot read ${name}: ${REASONS[codeOf(error)] ?? messageOf(error)}.`);
  }
}

/** A UTF-8 file that a user named, or standard input as descriptor 0. It waits for a pipe or a terminal to end. */
export const readUserFile = (file: string | 0, name = String(file), mostBytes = MAX_FILE_BYTES): string =>
  asText(name, () => {
    const readOpen = (open: number) => readAll(open, mostBytes);
    const read = () => (file === 0 ? readOpen(0) : readPath(file, constants.O_RDONLY, readOpen));
    return file !== 0 && statSync(file).isFile() ? read() : withoutSignalHandlers(read);
  });

/**
 * The same for a file that another program left for us. It never waits, and so refuses a pipe or a device. It refuses a
 * link too, through which a confined program could have us read what it may not.
 */
export const readRegularFile = (path: string, name = path, mostBytes = MAX_FILE_BYTES): string =>
  asText(name, () =>
    readPath(path, constants.O_RDONLY | constants.O_NONBLOCK | constants.O_NOFOLLOW, (file) => {
      if (!fstatSync(file).isFile()) throw new Error('it is not a regular file');
      return readAll(file, mostBytes);
    }),
  );
