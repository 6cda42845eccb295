import { EXIT } from '../../core/errors.ts';
import { type DoctorInput, doctor } from '../../doctor/doctor.ts';
import { command, toggle, value } from '../command.ts';

const COLOURS = { ok: 'green', warn: 'yellow', fail: 'red' } as const;

export default [
  command({
    name: 'doctor',
    summary: "Check git, the remote, push access, identity, config, state and GitHub. A repair is a person's act",
    example: 'loopx doctor\nloopx doctor --restore --as-person',
    access: 'write',
    flags: {
      restore: toggle("put this clone's state back on a branch that was force-pushed or deleted"),
      from: value('COMMIT', 'with --restore: put this commit back, not the last one seen'),
      accept_rewrite: toggle('follow a rewritten or deleted branch as it is now'),
      revert: toggle('take back, in a new commit, the commits that break a rule'),
    },
    runBare: (input: DoctorInput, { options }) => doctor(options, input),
    text: ({ repairs, checks }, paint) => {
      const width = Math.max(...checks.map(({ name }) => name.length));
      const rows = checks.map(({ name, status, message, next }) => {
        const lines = [...message.split('\n'), ...next.map((line) => `${paint.dim('next:')} ${line}`)];
        return `${paint[COLOURS[status]](status.padEnd(4))}  ${name.padEnd(width)}  ${lines.join(`\n${' '.repeat(width + 8)}`)}`;
      });
      return [...repairs, ...rows].join('\n');
    },
    exit: ({ ok }) => (ok ? EXIT.ok : EXIT.refused),
  }),
];
