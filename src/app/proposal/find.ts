import { invalid, refused } from '../../core/errors.ts';
import { typedId } from '../../core/ids.ts';
import { clip, listed } from '../../core/text.ts';
import { STATE_REF } from '../../store/authority.ts';
import { headOf, PROPOSALS, proposalHeads } from '../../store/branches.ts';
import { cutAt, fetchPast } from '../../store/deepen.ts';
import { holdsState } from '../../store/edits.ts';
import type { Session } from '../session/session.ts';

/** A proposal by its name or its branch, or by any ref of the state's repository. `head` is the commit that was reviewed. */
export type ProposalInput = ({ name: string } | { ref: string }) & { head?: string };

export interface Proposal {
  name: string;
  ref: string;
  head: string;
}

async function lookUp({ store, options }: Session, input: ProposalInput): Promise<Proposal> {
  const typed = 'ref' in input ? input.ref : input.name.trim();
  const heads = 'ref' in input ? new Map<string, string>() : await proposalHeads(store, options);
  const short = typed.replace(/^(refs\/heads\/)?loopx\/proposal\//, '');
  const name = heads.has(short) ? short : [...heads.keys()].find((each) => typedId(each) === typedId(short));
  const ref = name ? PROPOSALS + name : typed.startsWith('refs/') ? typed : `refs/heads/${typed}`;
  const skipsLookup = ref === STATE_REF || (options.offline && store.authority.remote);
  const head = name ? heads.get(name) : skipsLookup ? undefined : await headOf(store, ref);
  if (head) return { name: name ?? ref.replace(/^refs\/(heads\/)?(loopx\/proposal\/)?/, ''), ref, head };
  const known = heads.size ? ` There is ${listed([...heads.keys()], 10)}.` : '';
  const hint = store.authority.remote ? ' A branch written by hand counts once it is pushed.' : '';
  throw invalid('unknown_proposal', `There is no proposal "${clip(typed, 80)}".${known}${hint}`, 'loopx proposal list');
}

export async function findProposal(session: Session, input: ProposalInput): Promise<Proposal> {
  const reviewed = input.head && typedId(input.head);
  if (reviewed !== undefined && !/^[0-9a-f]{7,64}$/.test(reviewed))
    throw invalid('invalid_input', '--head takes a commit id of 7 or more characters.', 'loopx proposal list');
  const proposal = await lookUp(session, input);
  if (!reviewed || proposal.head.startsWith(reviewed)) return proposal;
  throw refused(
    'proposal_moved',
    `Proposal "${proposal.name}" is at ${proposal.head.slice(0, 10)} now, not at ${reviewed.slice(0, 10)}. Review it again.`,
    `loopx proposal diff ${proposal.name}`,
  );
}

/** Where a proposal left the state's history. A branch of the code has no such commit. */
export async function baseOf({ store, repo, options }: Session, state: string, { ref, head }: Omit<Proposal, 'name'>) {
  if (!options.offline && (await cutAt(repo, head)) && holdsState(repo.git, head))
    await fetchPast(store, head, { ref });
  if (!options.offline) await fetchPast(store, state);
  return repo.git.maybe(['merge-base', state, head]);
}

/** Who wrote a proposal's last commit, and when. `plan` is the digest of the plan that `proposal open` was given. */
export async function aboutCommit(session: Session, head: string) {
  const trailer = (key: string) => `%(trailers:key=Loopx-${key},valueonly,separator=%x20)`;
  const format = `--format=%ct%n%an%n${trailer('Actor')}%n${trailer('Plan')}`;
  const [seconds, author, actor, plan] = (await session.repo.git.text(['log', '-1', format, head, '--'])).split('\n');
  return { by: actor || `person ${author}`, at: new Date(Number(seconds) * 1000).toISOString(), plan };
}
