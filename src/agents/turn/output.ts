import { stripVTControlCharacters } from 'node:util';
import { jsonIn } from '../../core/shape.ts';
import type { Preset } from '../preset.ts';
import { isLimitError } from './limit.ts';
import { type HostReport, keepLast } from './report.ts';

const CLOSING_LINES = 8;
const LONGEST_LINE = 2000;
const MOST_JSON_LINES = 2000;

/** A failed parse is slow, and many log lines start like "[12:00:01]" or "[info]". */
const MAY_BE_EVENTS = /^(?:\{\s*["}]|\[\s*[{\]])/;

/** Reads a command's output, line by line, as that of any of `presets`. */
export class OutputReader {
  private readonly lines: string[] = [];
  /** The lines so far of a JSON object that is printed over several. */
  private openObject?: string[];
  private readonly presets: readonly Preset[];
  private readonly report: HostReport;

  constructor(presets: readonly Preset[], report: HostReport) {
    this.presets = presets;
    this.report = report;
  }

  /** The last lines that were not a host's events. Indented ones, such as those of a stack trace, are left out. */
  get closingLines(): string[] {
    return this.lines.slice(-CLOSING_LINES);
  }

  /** Of many plain lines only the last few are ever used, so the others need not be read. */
  skim(lines: string): string {
    if (this.openObject || lines.includes('{')) return lines;
    const end = lines.slice(lines.lastIndexOf('\n', lines.length - LONGEST_LINE) + 1);
    return (end.match(/(?:^|\n)[!-|]/g)?.length ?? 0) > CLOSING_LINES ? end : lines;
  }

  /** Returns the line's text, unless it was an event. */
  read(line: string, stream: 'stdout' | 'stderr'): string | undefined {
    if (stream === 'stderr') this.readErrorLine(line);
    else if (this.readEvents(this.wholeJson(line))) return undefined;
    const ends =
      line.length > LONGEST_LINE ? line.slice(0, LONGEST_LINE) + line.slice(LONGEST_LINE).slice(-LONGEST_LINE) : line;
    const plain = ends.includes('\x1b') || ends.includes('\x9b') ? stripVTControlCharacters(ends) : ends;
    const text = plain.trimEnd();
    if (this.report.printedLine(text)) keepLast(this.lines, text, CLOSING_LINES);
    return text;
  }

  private readErrorLine(line: string) {
    for (const preset of this.presets) {
      this.report.cause = preset.causeIn?.(line) ?? this.report.cause;
      const error = preset.retriedErrorIn?.(line);
      if (error && isLimitError(error)) this.report.waitAtLimit(error);
    }
  }

  /** The JSON value that this line holds or completes. */
  private wholeJson(line: string): unknown {
    if (line === '{') this.openObject = [];
    if (!this.openObject || /^[{[]./.test(line)) return MAY_BE_EVENTS.test(line) ? jsonIn(line) : undefined;
    const lines = this.openObject;
    if (lines.push(line.slice(0, 64_000)) > MOST_JSON_LINES || line === '}') this.openObject = undefined;
    return line === '}' ? jsonIn(lines.join('\n')) : undefined;
  }

  private readEvents(json: unknown): boolean {
    if (!json) return false;
    for (const event of [json].flat()) {
      for (const preset of this.presets) {
        try {
          preset.readEvent?.(event as never, this.report);
        } catch {
          // Any program may print JSON that only looks like this host's event.
        }
      }
    }
    return true;
  }
}
