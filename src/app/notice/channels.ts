import type { Draft } from '../../core/draft.ts';
import { FORGE_NAMES } from '../../core/forge.ts';
import type { GoalState } from '../../core/model.ts';
import { decisionsIn } from '../../core/qualify.ts';
import type { Session } from '../session/session.ts';

const ADD_CHANNEL =
  'The user can add one with "loopx github setup --notify LOGIN", or put "notify: { NAME: { run: COMMAND } }" in .loopx/config.yaml.';

/** The channels that carry a question to a person who is not in the conversation. */
export const channelsOf = ({ config }: Session, tx?: Draft) => [
  ...FORGE_NAMES.filter((name) => tx?.state.settings[name]),
  ...Object.keys(config.notify ?? {}),
];

/** Warns of a Goal that will need a person and cannot reach one. */
export function channelWarning(session: Session, tx: Draft, g: GoalState | undefined): string[] {
  const [need] = g && g.goal.status !== 'closed' && channelsOf(session, tx).length === 0 ? decisionsIn(g) : [];
  return need
    ? [
        `Goal "${g?.goal.id}" needs a person for ${need}, and no channel reaches one. Work can go on meanwhile. ${ADD_CHANNEL}`,
      ]
    : [];
}
