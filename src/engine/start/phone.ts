import { phoneAddress } from '../../app/phone/address.ts';
import type { Session } from '../../app/session/session.ts';
import { requirePerson } from '../../core/people.ts';
import type { RunContext } from '../supervisor/context.ts';
import { Phone } from '../supervisor/phone.ts';
import { typedBy } from './open-goal.ts';

/** Gives the run its phone, if it has one, and says what that means. The topic is shown only on a terminal. */
export function connectPhone(run: RunContext, user: Session) {
  const actor = typedBy(user);
  // An agent that chose the server could read the topic there, and answer its own questions.
  if (run.input.ntfy !== undefined) requirePerson({ actor }, 'choose the phone that questions go to');
  const address = phoneAddress(user, run.input.ntfy);
  if (!address) return;
  run.phone = new Phone(run, address, actor);
  const { server, topic, file } = address;
  run.notice(
    [
      `Questions and the call to merge go to your phone through ${server.origin}. That server sees their words, and whoever has the topic can answer.`,
      file ? `The topic is kept in ${file}. "--ntfy off" forgets it.` : 'The topic is the one in LOOPX_NTFY_URL.',
    ].join('\n'),
  );
  if (file) run.hooks.showOnTerminal?.(`In the ntfy app, subscribe to ${server.origin}/${topic}`);
}
