/** Large enough for an agent's JSON event that holds a whole file. */
const MAX_LINE_BYTES = 8 * 2 ** 20;
const NEWLINE = 10;

const withoutReturn = (line: string) => (line.endsWith('\r') ? line.slice(0, -1) : line);

/** Takes a stream's chunks, and then its end. */
export interface Sink {
  write(chunk: Buffer): void;
  end(): void;
}

/** Calls `onLine` for each line, without its line break. What a line holds past `mostBytes` is dropped. */
export function lineSplitter(
  onLine: (line: string) => void,
  mostBytes = MAX_LINE_BYTES,
  skim = (lines: string) => lines,
): Sink {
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
    onLine(withoutReturn(line));
  };
  return {
    write(chunk) {
      const [first, last] = [chunk.indexOf(NEWLINE), chunk.lastIndexOf(NEWLINE)];
      if (first >= 0) {
        keep(chunk.subarray(0, first));
        emit();
      }
      // The whole lines of a chunk are decoded together, which costs far less where they are short.
      if (last > first && last - first <= mostBytes)
        for (const line of skim(chunk.toString('utf8', first + 1, last)).split('\n')) onLine(withoutReturn(line));
      else if (last > first) this.write(chunk.subarray(first + 1, last + 1));
      keep(chunk.subarray(last + 1));
    },
    end() {
      if (size) emit();
    },
  };
}
