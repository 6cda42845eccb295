/** Most hosts print their work as lines of JSON. This puts such a line of a turn's log into words. */

import { PRESETS } from '../../agents/catalog.ts';
import { OutputReader } from '../../agents/turn/output.ts';
import { HostReport } from '../../agents/turn/report.ts';
import { unique } from '../../core/model.ts';
import { jsonIn } from '../../core/shape.ts';

/** Collects what the readers of the hosts make of an event. */
class Telling extends HostReport {
  readonly told: string[] = [];

  override message(text: string | undefined) {
    if (typeof text === 'string' && text.trim()) this.told.push(text.trim());
  }

  override messagePart(text: string) {
    this.message(text);
  }

  override toolCall(description: string) {
    this.told.push(`> ${description}`);
  }
}

/** Nothing, for a line that is no event. An event that tells nothing gives an empty text. */
export function eventInWords(line: string): string | undefined {
  if (!line.startsWith('{"') || !(jsonIn(line) as { type?: unknown } | undefined)?.type) return undefined;
  const report = new Telling();
  new OutputReader(PRESETS, report).read(line, 'stdout');
  return unique([report.told, report.failure?.message ?? []].flat()).join('\n');
}
