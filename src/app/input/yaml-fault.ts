export interface Position {
  line: number;
  column: number;
}

/** Why a YAML text cannot be read, and at which offset of the text. */
export class YamlFault extends Error {
  constructor(
    message: string,
    readonly offset = 0,
  ) {
    super(message);
  }
}

/** The line and column of an offset, both counted from 1. */
export function positionAt(text: string, offset: number): Position {
  const before = text.slice(0, offset);
  return { line: before.split('\n').length, column: before.length - before.lastIndexOf('\n') };
}
