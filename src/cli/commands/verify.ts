import { type VerifyInput, verify } from '../../app/state/verify.ts';
import { plural } from '../../core/text.ts';
import { command, value } from '../command.ts';

export default [
  command({
    name: 'verify',
    summary: 'Check the schemas, the rules, the append-only files and the receipt of every commit',
    example: 'loopx verify',
    access: 'read',
    flags: {
      since: value('REVISION', 'judge only the commits after this one'),
      proposal: value('NAME', "judge a proposal, or any branch, against today's state"),
    },
    run: (session, input: VerifyInput) => verify(session, input),
    text: ({ commits, revision, proposal }) =>
      proposal
        ? `Proposal "${proposal.name}" is sound: it ${proposal.changes[0]}.`
        : `The state at ${revision.slice(0, 10)} is sound: every record, and ${plural(commits, 'commit')}.`,
  }),
];
