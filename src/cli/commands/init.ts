import type { SetUpInput } from '../../app/state/set-up.ts';
import { waysToStart } from '../../render/status.ts';
import { command, list, toggle, value } from '../command.ts';
import { filesText, stepsText } from '../views/hosts.ts';

const VERBS = { created: 'Created', adopted: 'Found', published: 'Published' };

export default [
  command({
    name: 'init',
    summary: 'Create the state branch, or adopt the one that the remote has, and set up hosts and GitHub',
    example: 'loopx init --host claude-code',
    access: 'write',
    flags: {
      local: toggle('keep the state in this clone alone'),
      remote: value('NAME', 'the remote that holds the state; local state is published there'),
      public: toggle('create the state without asking, though anybody can read the repository'),
      hosts: list('HOST', 'also run `host install` for this host', { name: 'host' }),
      loop: toggle("with --host: also the host's loop"),
      hooks: toggle("with --host: also the host's after-compaction hook"),
      github: toggle('also run `github setup`'),
      notify: list('LOGIN', 'with --github: someone whom questions mention'),
    },
    run: async (session, input: SetUpInput) => (await import('../../app/state/set-up.ts')).setUp(session, input),
    text(done, paint) {
      const { result, authority, steps } = done;
      const state = `${VERBS[result]} loopx/state ${authority === 'local' ? 'in this clone' : `on ${authority}`}.`;
      const next = result === 'created' ? waysToStart(paint) : paint.cyan('loopx status');
      return steps.length ? `${state}\n${filesText(done)}${stepsText(steps)}` : `${state}\nNext: ${next}`;
    },
  }),
];
