import { appendFileSync, mkdirSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Turn } from '../../core/model.ts';
import { ageOf } from '../../system/files.ts';

const LOGS_KEPT = 100;

export const turnLogPath = (folder: string, turn: Turn) => join(folder, `${turn.id}.log`);

/** Creates the turn's log, which only its owner may read, and drops all but the newest logs of earlier turns. */
export function openTurnLog(folder: string, turn: Turn): string {
  mkdirSync(folder, { recursive: true });
  appendFileSync(turnLogPath(folder, turn), '', { mode: 0o600 });
  const logs = readdirSync(folder)
    .filter((name) => name.startsWith('turn-'))
    .map((name) => join(folder, name));
  if (logs.length > LOGS_KEPT)
    for (const file of logs.sort((a, b) => ageOf(a) - ageOf(b)).slice(LOGS_KEPT)) rmSync(file, { force: true });
  return turnLogPath(folder, turn);
}
