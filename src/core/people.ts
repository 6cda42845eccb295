import type { Actor, Draft } from './draft.ts';
import { EXIT, LoopxError, refused } from './errors.ts';

/** Whether an agent, or a program that runs one, is behind the command. */
export const byAgent = (actor: Actor) => actor.kind === 'agent' || actor.host !== undefined;

/** Guards an act that is a person's alone. `act` completes "Only a person may …". */
export function requirePerson({ actor }: Pick<Draft, 'actor'>, act: string) {
  if (byAgent(actor) && !actor.shared) {
    const who = actor.kind === 'agent' ? `agent "${actor.id}"` : `the agent host ${actor.host}`;
    throw refused(
      'person_required',
      `Only a person may ${act}, and this command runs as ${who}. Ask, or propose the change.`,
      'loopx gate open "QUESTION" --blocks TODO',
      'loopx proposal open PLAN.yaml --name NAME',
    );
  }
  if (!actor.confirmed) {
    throw new LoopxError(
      'confirmation_required',
      `Only a person may ${act}. Confirm on a terminal, or add --as-person.`,
      {
        exit: EXIT.refused,
        action: 'confirm_as_person',
        facts: { act },
      },
    );
  }
}
