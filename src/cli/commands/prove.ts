import { EXIT } from '../../core/errors.ts';
import type { ProveInput } from '../../engine/prove/prove.ts';
import { verdictText } from '../../render/branch-verdict.ts';
import { command, value } from '../command.ts';

export default [
  command({
    name: 'prove',
    summary:
      'Judge this branch: which tests prove it, which are lost, and which lines no test notices. Exits 3 when a check fails or a test is lost',
    example: `loopx prove
loopx prove --base origin/release --test "npm test" --setup "npm ci"`,
    access: 'none',
    flags: {
      base: value('REF', 'compare with this, not with the default branch'),
      test: value('COMMAND', "runs the tests; the config's checks, or the project's usual command, unless set"),
      setup: value('COMMAND', 'installs dependencies; without one, those of this work tree are borrowed'),
      build: value('COMMAND', 'runs before the tests, on each version of the code'),
      max_time: value('DURATION', 'how long to search for lines that no test notices; 2m unless set'),
    },
    async run(session, input: ProveInput, { io }) {
      io.holdExit?.();
      return (await import('../../engine/prove/prove.ts')).prove(session, input);
    },
    text: verdictText,
    exit: ({ ok }) => (ok ? EXIT.ok : EXIT.refused),
  }),
];
