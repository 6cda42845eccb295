import { relayCall } from '../app/session/relay.ts';
import { readUserFile } from '../system/user-file.ts';
import type { Parsed } from './parse.ts';

/** Sends a command to the supervisor. A plan on standard input is read here, where that input is. */
export async function relayCommand(folder: string, { command, input, shared: { cwd, goal_id } }: Parsed) {
  const { file, ...rest } = input;
  const whole = file === '-' ? { ...rest, text: await readUserFile(0, 'plan') } : input;
  return relayCall(folder, {
    via: 'command',
    name: command.name,
    input: whole,
    cwd,
    goal_id: goal_id as string | undefined,
  });
}
