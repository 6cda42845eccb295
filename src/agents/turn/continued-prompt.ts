import type { Conversation, TurnRequest } from './types.ts';

/** What goes before the packet in a conversation that is continued. The model remembers files and paths that have changed. */
export function continuedPrompt({ prompt, cwd }: TurnRequest, earlier: Conversation): string {
  const moved =
    earlier.cwd === cwd
      ? ''
      : ` Your work is now in ${cwd}. Use no path in ${earlier.cwd} any more: that folder belongs to another agent.`;
  return `This is a new turn on the same Todo, and the text below replaces your last task.${moved} Files may have changed since, so read one again before you edit it.\n\n${prompt}`;
}
