import * as proposals from '../../app/proposal/index.ts';
import { oneLine, printable, shellWord } from '../../core/text.ts';
import { table } from '../../render/layout.ts';
import type { Paint } from '../../render/paint.ts';
import { command, toggle, value } from '../command.ts';

type Named = { name: string; head?: string };

const name = { field: 'name', help: 'the proposal, or its branch' } as const;

function reviewText({ proposal, url }: { proposal: proposals.Review; url?: string }, paint: Paint): string {
  const [summary, ...changes] = proposal.changes;
  const head = proposal.head.slice(0, 10);
  const warned = (line: string) => (/^(lifts|loosens)/.test(line) ? paint.yellow(line) : line);
  const last = {
    ready: `A person accepts it with: ${paint.cyan(`loopx proposal accept ${shellWord(proposal.name)} --head ${head}`)}`,
    failing: paint.red('It cannot be accepted:'),
    merged: 'It is in the state already.',
  };
  return [
    `Proposal ${paint.bold(proposal.name)} (${head}, by ${proposal.by}) ${summary}.`,
    ...changes.map((line) => `  ${warned(line)}`),
    ...(proposal.texts ?? []).map(({ of, text }) => `The whole ${of}:\n${printable(text).replace(/^/gm, '  > ')}`),
    ...(url ? [`Pull request: ${url}`] : []),
    last[proposal.status],
    ...proposal.problems.map((line) => `  ${oneLine(line, 600)}`),
  ].join('\n');
}

export default [
  command({
    name: 'proposal open',
    summary: 'Put a plan under review on a branch of its own. It may hold what only a person may change',
    example: 'loopx proposal open plan.yaml --name split-release',
    access: 'write',
    args: [{ field: 'file', help: 'the plan, as for goal apply; - is standard input' }],
    flags: {
      name: value('NAME', 'its name', { required: true }),
      branch: value('BRANCH', 'push to this branch, not to loopx/proposal/NAME'),
      replace: toggle('take the place of an earlier proposal on that branch'),
    },
    run: (session, input: { file: string; name: string; branch?: string; replace?: boolean }) =>
      proposals.openProposal(session, input),
    text: reviewText,
  }),
  command({
    name: 'proposal list',
    summary: 'List the proposals, and whether each can be accepted today',
    example: 'loopx proposal list',
    access: 'read',
    run: proposals.listProposals,
    text: (result) =>
      table(
        result.proposals.map(({ name, status, by, changes }) => [name, status, oneLine(by, 40), changes[0] ?? '']),
      ) || 'There is no proposal.',
  }),
  command({
    name: 'proposal diff',
    summary: "Say in words what a proposal does to today's state",
    example: 'loopx proposal diff split-release',
    access: 'read',
    args: [name],
    run: (session, input: Named) => proposals.diffProposal(session, input),
    text: reviewText,
  }),
  command({
    name: 'proposal accept',
    summary: "Merge a proposal into the state, record by record; a person's act",
    example: 'loopx proposal accept split-release --as-person',
    access: 'write',
    args: [name],
    flags: { head: value('COMMIT', 'refuse unless the proposal is still at the commit that you reviewed') },
    run: (session, input: Named) => proposals.acceptProposal(session, input),
    text: ({ proposal, changed }) =>
      changed ? `Accepted ${proposal.name}, which ${proposal.summary}.` : `${proposal.name} was accepted already.`,
  }),
  command({
    name: 'proposal reject',
    summary: "Delete a proposal's branch. An agent may take back only its own",
    example: 'loopx proposal reject split-release',
    access: 'write',
    args: [name],
    run: (session, input: Named) => proposals.rejectProposal(session, input),
    text: ({ proposal }) => `Rejected ${proposal.name}. Its branch was at ${proposal.head}.`,
  }),
];
