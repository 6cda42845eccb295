/** Large enough for an agent's JSON event that holds a whole file. */
const MAX_LINE_BYTES = 8 * 2 ** 20;
const NEWLINE = 10;

/** Takes a stream's chunks, and then its end. */
export interface Sink {
  write(chunk: Buffer): void;
  end(): void;
}

/** Calls `onLine` for each line, without its line break. What a line holds past `mostBytes` is dropped. */
export function lineSplitter(onLine: (line: string) => void, mostBytes = MAX_LINE_BYTES): Sink {
  let parts: Buffer[] = [];
  let size = 0;
  const keep = (bytes: Buffer) => {
    const part = bytes.subarray(0, mostBytes - size);
    if (part.length) parts.push(part);
    size += part.length;
  };
  const emit = () => {
    const line = Buffer.concat(parts).toString();
    parts = [];
    size = 0;
    onLine(line.endsWith('\r') ? line.slice(0, -1) : line);
  };
  return {
    write(chunk) {
      let start = 0;
      for (let end = chunk.indexOf(NEWLINE); end >= 0; end = chunk.indexOf(NEWLINE, start)) {
        keep(chunk.subarray(start, end));
        emit();
        start = end + 1;
      }
      keep(chunk.subarray(start));
    },
    end() {
      if (size) emit();
    },
  };
}
