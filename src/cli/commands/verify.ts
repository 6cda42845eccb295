import { verify } from '../../app/verify.ts';
import { plural } from '../../core/text.ts';
import { command, value } from '../command.ts';

export default [
  command({
    name: 'verify',
    summary: 'Check the schemas, the rules, the append-only files and the receipt of every commit',
    example: 'loopx verify',
    access: 'read',
    flags: { since: value('REVISION', 'judge only the commits after this one') },
    run: (session, input: { since?: string }) => verify(session, input),
    text: ({ commits, revision }) =>
      `The state at ${revision.slice(0, 10)} is sound: every record, and ${plural(commits, 'commit')}.`,
  }),
];
