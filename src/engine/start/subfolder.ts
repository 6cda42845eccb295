/** A run that is started in a subfolder runs the commands of its flags there. They are pinned so, and hold on any machine. */

import { posix } from 'node:path';
import { invalid } from '../../core/errors.ts';
import { shellWord } from '../../core/text.ts';
import type { RunContext } from '../supervisor/context.ts';

const COMMAND_FLAGS = ['test', 'setup', 'build'] as const;

/** How a command that is typed in a subfolder starts, if it is for the top of the project. */
export const toTop = (folder: string) => `cd ${posix.relative(`/${folder}`, '/')} && `;

/** A command that was typed in `folder`, as it is run from the top. */
export function fromTop(folder: string, command: string): string {
  if (!folder) return command;
  if (command.startsWith(toTop(folder))) return command.slice(toTop(folder).length);
  return `cd ${shellWord(folder.replace(/^-/, './-'))} && ${command}`;
}

/** The commands that the flags give, as the config holds them. Throws if the commit lacks their folder. */
export async function commandsOfFlags({ input, clone }: RunContext, commit: string) {
  const { subfolder, repo } = clone;
  const given = COMMAND_FLAGS.filter((name) => input[name]?.trim());
  if (subfolder && given.length && (await repo.git.maybe(['cat-file', '-t', `${commit}:${subfolder}`])) !== 'tree')
    throw invalid(
      'invalid_input',
      `--${given[0]} would run in ${subfolder}, where you are, and commit ${commit.slice(0, 10)} has no such folder. Commit and push it, or start at the top of the project.`,
      `cd ${shellWord(clone.user.top ?? '')}`,
    );
  return Object.fromEntries(given.map((name) => [name, fromTop(subfolder, input[name]?.trim() ?? '')]));
}
