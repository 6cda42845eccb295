import { type InitInput, init } from '../../app/init.ts';
import { command, toggle, value } from '../command.ts';

const VERBS = { created: 'Created', adopted: 'Found', published: 'Published' };

export default [
  command({
    name: 'init',
    summary: 'Create the state branch, or adopt the one that the remote has',
    example: 'loopx init',
    access: 'write',
    flags: {
      local: toggle('keep the state in this clone alone'),
      remote: value('NAME', 'the remote that holds the state; local state is published there'),
    },
    run: (session, input: InitInput) => init(session, input),
    text: ({ result, authority }, paint) =>
      `${VERBS[result]} loopx/state ${authority === 'local' ? 'in this clone' : `on ${authority}`}.\nNext: ${paint.cyan(result === 'created' ? 'loopx goal apply PLAN.yaml' : 'loopx status')}`,
  }),
];
