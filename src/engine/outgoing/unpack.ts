/** Unpacks what a file holds in compressed form, so that it can be searched for secrets. */

import { tmpdir } from 'node:os';
import type { Duplex, Readable } from 'node:stream';
import { constants, createBrotliDecompress, createInflate, createInflateRaw } from 'node:zlib';
import type { Launcher } from '../../exec/launcher.ts';

/** A small file can unpack to any size, and an archive can hold itself. */
export const MOST_UNPACKED = 128 * 2 ** 20;
const MOST_PARTS = 50_000;
const DEEPEST = 4;
const PROGRAM_MS = 60_000;

/** The length of a gzip header, and the flags for what may follow it. */
const GZIP = { header: 10, checksum: 2, extra: 4, name: 8, comment: 16 };
const ZIP_HEADER = 30;
const ZIP_DEFLATE = 8;
const TOLERANT = { finishFlush: constants.Z_SYNC_FLUSH };

interface Format {
  /** The bytes by which a compressed part is found, wherever it lies in a file. */
  mark: string;
  /** Where its data starts, if the mark is a real one. */
  dataAt(bytes: Buffer, mark: number): number | undefined;
  reader(): Duplex;
}

/** Node's own reader of gzip drops its last output where other bytes follow the data, as they do in an archive. */
function afterGzipHeader(bytes: Buffer, mark: number): number {
  const flags = bytes[mark + 3] ?? 0;
  let at = mark + GZIP.header;
  if (flags & GZIP.extra && at + 2 <= bytes.length) at += 2 + bytes.readUInt16LE(at);
  for (const text of [GZIP.name, GZIP.comment]) if (flags & text) at = bytes.indexOf(0, at) + 1 || bytes.length;
  return flags & GZIP.checksum ? at + 2 : at;
}

const FORMATS: Format[] = [
  { mark: '\x1f\x8b\x08', dataAt: afterGzipHeader, reader: () => createInflateRaw(TOLERANT) },
  {
    // An entry of a zip file, which is also what a jar, a wheel or an office document is.
    mark: 'PK\x03\x04',
    dataAt: (bytes, mark) =>
      mark + ZIP_HEADER <= bytes.length && bytes.readUInt16LE(mark + 8) === ZIP_DEFLATE
        ? mark + ZIP_HEADER + bytes.readUInt16LE(mark + 26) + bytes.readUInt16LE(mark + 28)
        : undefined,
    reader: () => createInflateRaw(TOLERANT),
  },
  // A stream of a PDF file. The "x" is the first byte of its data.
  ...['stream\nx', 'stream\r\nx'].map((mark) => ({
    mark,
    dataAt: (_: Buffer, at: number) => at + mark.length - 1,
    reader: () => createInflate(TOLERANT),
  })),
];

/** Node cannot read these. Where an agent could make such a file, the machine mostly has the program. */
const PROGRAMS = { xz: '\xfd7zXZ\0', bzip2: 'BZh', zstd: '\x28\xb5\x2f\xfd' };

/** Damaged data gives what could be read of it. */
async function readAtMost(stream: Readable, most: number): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let length = 0;
  await new Promise((resolve) =>
    stream
      .on('data', (chunk: Buffer) => {
        chunks.push(chunk);
        length += chunk.length;
        if (length >= most) stream.destroy();
      })
      .on('error', resolve)
      .on('end', resolve)
      .on('close', resolve),
  );
  stream.destroy();
  return Buffer.concat(chunks);
}

async function readWith(launcher: Launcher, program: string, bytes: Buffer, most: number): Promise<Buffer> {
  let unpacked: Buffer = Buffer.alloc(0);
  await launcher.run({
    role: 'step',
    run: [program, '-dc'],
    cwd: tmpdir(),
    timeoutMs: PROGRAM_MS,
    async talk({ input, output }) {
      input.on('error', () => undefined).end(bytes);
      unpacked = await readAtMost(output, most);
    },
  });
  return unpacked;
}

type Part = (most: number) => Promise<Buffer>;

const through =
  (reader: () => Duplex, bytes: Buffer): Part =>
  (most) =>
    readAtMost(reader().end(bytes), most);

function* partsOf(bytes: Buffer, launcher: Launcher): Generator<Part> {
  for (const [program, mark] of Object.entries(PROGRAMS))
    if (bytes.toString('latin1', 0, mark.length) === mark) yield (most) => readWith(launcher, program, bytes, most);
  for (const { mark, dataAt, reader } of FORMATS)
    for (let at = bytes.indexOf(mark, 0, 'latin1'); at >= 0; at = bytes.indexOf(mark, at + 1, 'latin1')) {
      const start = dataAt(bytes, at);
      if (start !== undefined) yield through(reader, bytes.subarray(start));
    }
}

/** Gives each compressed part of a file, and of those parts in turn. Brotli has no mark, so the file's name decides. */
export async function* unpack(bytes: Buffer, path: string, launcher: Launcher): AsyncGenerator<Buffer> {
  const left = { bytes: MOST_UNPACKED, parts: MOST_PARTS };
  async function* read(parts: Iterable<Part>, depth: number): AsyncGenerator<Buffer> {
    for (const part of parts) {
      if (left.bytes <= 0 || left.parts-- <= 0) return;
      const unpacked = await part(left.bytes);
      left.bytes -= unpacked.length;
      yield unpacked;
      if (depth < DEEPEST) yield* read(partsOf(unpacked, launcher), depth + 1);
    }
  }
  yield* read(/\.br$/i.test(path) ? [through(createBrotliDecompress, bytes)] : [], 1);
  yield* read(partsOf(bytes, launcher), 1);
}
