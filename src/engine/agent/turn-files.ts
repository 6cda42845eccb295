/** The files through which a runner and its agent talk: the packet, and the summary, usage and result that come back. */

import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { TypedFile } from '../../app/input/typed-file.ts';
import { LoopxError, messageOf } from '../../core/errors.ts';
import type { TurnResult, UsageFile } from '../../core/model.ts';
import { redacted, withoutSecrets } from '../../core/secrets.ts';
import type { Format } from '../../core/shape.ts';
import { parseTime } from '../../core/time.ts';
import { withOutcome } from '../../core/turn/outcome.ts';
import resultFormat from '../../generated/result.ts';
import usageFormat from '../../generated/usage.ts';
import { replaceFile } from '../../system/files.ts';
import { readRegularFile } from '../../system/user-file.ts';

export interface LeftByAgent {
  summary?: string;
  usage?: UsageFile;
  result?: TurnResult;
  /** Why the result file cannot be used. */
  resultError?: LoopxError;
  /** Why the usage file was passed over. */
  warning?: string;
}

export class TurnFiles {
  /** The variables that name the files. */
  readonly env: Record<`LOOPX_${'PACKET' | 'SUMMARY' | 'USAGE' | 'RESULT'}_FILE`, string>;

  constructor(folder: string) {
    this.env = {
      LOOPX_PACKET_FILE: join(folder, 'packet.txt'),
      LOOPX_SUMMARY_FILE: join(folder, 'summary.md'),
      LOOPX_USAGE_FILE: join(folder, 'usage.json'),
      LOOPX_RESULT_FILE: join(folder, 'result.yaml'),
    };
  }

  /** Writes the packet, and empties what the last turn left. */
  reset(packet: string) {
    for (const file of Object.values(this.env)) replaceFile(file, file === this.env.LOOPX_PACKET_FILE ? packet : '');
    // A model writes this one itself, and Copilot CLI's tool for a new file refuses one that exists.
    rmSync(this.env.LOOPX_RESULT_FILE);
  }

  private text(name: keyof TurnFiles['env']): string {
    return existsSync(this.env[name]) ? readRegularFile(this.env[name], name).trim() : '';
  }

  private parsed<T>(name: keyof TurnFiles['env'], format: Format<T>): T | undefined {
    const text = this.text(name);
    return text ? new TypedFile(format, name, redacted(text), 'invalid_result').value : undefined;
  }

  /** `secrets` are kept out of what may go into the state or a commit message. */
  read(secrets: string[]): LeftByAgent {
    const left: LeftByAgent = {};
    try {
      const usage = this.parsed('LOOPX_USAGE_FILE', usageFormat);
      left.usage = usage && { ...usage, retry_at: usage.retry_at && parseTime(usage.retry_at) };
    } catch (error) {
      left.warning = `The usage of the turn is unknown. ${messageOf(error)}`;
    }
    try {
      left.summary = withoutSecrets(redacted(this.text('LOOPX_SUMMARY_FILE')), secrets) || undefined;
      const result = this.parsed('LOOPX_RESULT_FILE', resultFormat);
      // In a result file, `done: true` outranks `wip`.
      const said = result?.done ? { ...result, wip: undefined } : result;
      left.result = said && withoutSecrets(withOutcome(said), secrets);
    } catch (error) {
      left.resultError = new LoopxError('invalid_result', withoutSecrets(messageOf(error), secrets));
    }
    return left;
  }
}
