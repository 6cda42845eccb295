import { resolve } from 'node:path';
import { relayCall } from '../app/session/relay.ts';
import { readUserFile } from '../system/user-file.ts';
import type { Parsed } from './parse.ts';

const readPlanText = (file: string, cwd: string) =>
  file === '-' ? readUserFile(0, 'plan') : readUserFile(resolve(cwd, file), file);

/** Sends a command to the supervisor. A plan is read here, since the supervisor opens no file that an agent names. */
export async function relayCommand(folder: string, { command, input, shared: { cwd, goal_id } }: Parsed) {
  const { file, ...rest } = input;
  const whole = typeof file === 'string' ? { ...rest, text: readPlanText(file, cwd) } : input;
  return relayCall(folder, {
    via: 'command',
    name: command.name,
    input: whole,
    cwd,
    goal_id: goal_id as string | undefined,
  });
}
