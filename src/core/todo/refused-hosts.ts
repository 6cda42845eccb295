/** The hosts that the sandbox has refused to a Todo's turns. */

import type { Draft } from '../draft.ts';
import { type GoalState, type Todo, unique } from '../model.ts';
import { allowCommand } from '../sandbox.ts';
import { listed } from '../text.ts';
import { updateTodo } from './find.ts';

/** Puts the hosts that a turn was refused on its Todo's record. */
export function noteRefusedHosts(tx: Draft, g: GoalState, todo: Todo, hosts: string[]) {
  const text = `The sandbox refused a connection to ${listed(hosts, hosts.length)}.`;
  todo.notes.push({ at: tx.now, by: tx.actor.id, text, refused_hosts: hosts });
  updateTodo(tx, g, todo);
}

/** For the question about a stuck Todo: the hosts that its turns were refused, and how to allow them. */
export function refusedHostsAdvice({ notes }: Todo): string {
  const hosts = unique(notes.flatMap(({ refused_hosts = [] }) => refused_hosts).reverse());
  if (!hosts[0]) return '';
  return `The sandbox refused ${listed(hosts)}. To allow a host, run this in the clone that serves the Goal before you answer: ${allowCommand(hosts[0])}`;
}
