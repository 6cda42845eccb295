export { acceptProposal, rejectProposal } from './accept.ts';
export type { ProposalInput } from './find.ts';
export { type OpenProposalInput, openProposal } from './open.ts';
export { type Reverted, revertBadCommits, revertBadMerge } from './revert.ts';
export { diffProposal, listProposals, type Review } from './review.ts';
