/** Reads an issue as a request for work, or says why it is none. */
import type { LoadedConfig } from '../../app/config/loaded.ts';
import type { IssueRequest } from '../../core/pull/issue.ts';
import { parseCommands } from '../comments/grammar.ts';
import { keyOf } from '../comments/markers.ts';
import type { Thread } from '../comments/threads.ts';
import type { Issue } from '../port/model.ts';
import type { Publisher } from '../sync/publisher.ts';
import { type AuthoredText, requestText, titleOf, visibleText } from './request-text.ts';
import { isStrangersTextEditedSince, isWriter } from './trust.ts';

/** A Goal's objective holds 64,000 characters. */
const LONGEST_REQUEST = 60_000;

/** Why no work starts, each as a clause of Markdown. */
export const REFUSALS = {
  stranger: 'only a person with write access can start work',
  edited:
    'its author has no write access, and it was edited, or changed in some other way, after work was asked for. Read it again first',
  empty: 'the issue has no text besides its title. Describe what is wanted, in its body or in a comment',
  huge: `the issue and its writers' comments have more than ${LONGEST_REQUEST.toLocaleString('en')} characters. Shorten it, or open one that sums it up`,
  budget: '`.loopx/config.yaml` on the default branch sets no `budget_usd`',
  checks: '`.loopx/config.yaml` on the default branch has no `checks`, so nothing could show that the work is done',
};

export type Refusal = keyof typeof REFUSALS;

function configRefusal({ config }: LoadedConfig): Refusal | undefined {
  if (config.budget_usd === undefined) return 'budget';
  return Object.keys(config.checks ?? {}).length ? undefined : 'checks';
}

/** What writers have said on the issue. Of a comment with commands, that is the text after `/loopx start`. */
async function writersWords(publisher: Publisher, { comments }: Thread, posters: string[]): Promise<AuthoredText[]> {
  const said: AuthoredText[] = [];
  for (const comment of comments) {
    const commands = parseCommands(comment.body).filter(({ verb }) => verb !== 'misplaced');
    const prose = comment.body.replace(/^[ \t`*]*\/loopx[:,]?[ \t]+start\b[`*.,:;!]*/gim, '');
    const text = commands.every(({ verb }) => verb === 'start') && !keyOf(comment, posters) ? visibleText(prose) : '';
    if (text && (await isWriter(publisher, comment))) said.push({ author: comment.author, text });
  }
  return said;
}

/** `askedAt` is when a writer asked for the work. */
export async function readRequest(
  publisher: Publisher,
  thread: Thread & { issue: Issue },
  { askedAt, loaded, posters }: { askedAt: string; loaded: LoadedConfig; posters: string[] },
): Promise<IssueRequest | Refusal> {
  const { issue } = thread;
  const { budget_usd = 0, checks = {} } = loaded.config;
  const unready = configRefusal(loaded);
  if (unready) return unready;
  if (await isStrangersTextEditedSince(publisher, issue, askedAt)) return 'edited';
  const [body, comments] = [visibleText(issue.body), await writersWords(publisher, thread, posters)];
  if (!body && comments.length === 0 && issue.subIssues.total === 0) return 'empty';
  const objective = requestText(titleOf(issue), body, comments);
  if (objective.length > LONGEST_REQUEST) return 'huge';
  return { number: issue.number, objective, budget_usd, checks: Object.keys(checks) };
}
