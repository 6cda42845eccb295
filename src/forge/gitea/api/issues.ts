import { type Access, sameLogin } from '../../../core/gate/authority.ts';
import { msBetween } from '../../../core/time.ts';
import { statusOf, unlessNotFound } from '../../port/failures.ts';
import type { Comment, Issue, IssueEvent } from '../../port/model.ts';
import { Client, failure, PAGE } from './client.ts';
import { toComment, toEvent, toIssue } from './convert.ts';
import type { Authored, RawEvent, RawIssue, RawLabel, RawRepository, RawUser } from './shapes.ts';

const ACCESS: Record<string, Access> = { owner: 'admin', admin: 'admin', write: 'write', read: 'read' };

/** A label or a comment moves an issue's time of change too, and may do so in the second after its own. */
const OWN_CHANGE_MS = 1000;

const isNamed = (name: string) => (label: RawLabel) => label.name.toLowerCase() === name.toLowerCase();

/** One repository's people, issues and comments. */
export class GiteaIssues extends Client {
  private login?: string;

  async user(): Promise<string> {
    this.login ??= (await this.get<RawUser>('/user')).login;
    return this.login;
  }

  async settings(): Promise<RawRepository> {
    const found = await unlessNotFound(this.get<RawRepository>(''));
    if (found) return found;
    const message = `${this.server} shows no repository ${this.name} to this token. Check its name, and add the token's account as a collaborator.`;
    throw failure('gitea_forbidden', message);
  }

  async isPublic(): Promise<boolean> {
    return !(await this.settings()).private;
  }

  async needsAdmin() {
    const message = `${await this.user()} is no administrator of ${this.name}, and only those are told who has which role. Make that account one at ${this.server}/${this.name}/settings/collaboration`;
    return failure('gitea_forbidden', message);
  }

  trackerIsOff() {
    const message = `The issue tracker of ${this.name} is off, so no issue can start work, and a question with no pull request cannot be posted. Turn the built-in one on at ${this.server}/${this.name}/settings`;
    return failure('gitea_forbidden', message);
  }

  /** With the tracker off, the server says only that something is not found. */
  private inTracker<T>(request: Promise<T>): Promise<T> {
    return request.catch(async (error: unknown) => {
      const isOff = statusOf(error) === 404 && !(await this.settings()).internal_tracker;
      throw isOff ? this.trackerIsOff() : error;
    });
  }

  async access(login: string): Promise<Access | undefined> {
    const path = `collaborators/${encodeURIComponent(login)}/permission`;
    const found = await unlessNotFound(this.get<{ permission: string }>(path)).catch(async (error) => {
      throw error.code === 'gitea_forbidden' ? await this.needsAdmin() : error;
    });
    // An organization is said to own its repositories, but it is no person, and a mention of it reaches nobody.
    const isPerson = async () => (await this.get<RawUser[]>('assignees')).some((each) => sameLogin(each.login, login));
    return !sameLogin(login, this.owner) || (await isPerson()) ? ACCESS[found?.permission ?? 'none'] : undefined;
  }

  async file(path: string): Promise<string | undefined> {
    const found = await unlessNotFound(this.get<{ content?: string | null }>(`contents/${encodeURI(path)}`));
    return typeof found?.content === 'string' ? Buffer.from(found.content, 'base64').toString() : undefined;
  }

  async issue(number: number): Promise<Issue | undefined> {
    const raw = await unlessNotFound(this.inTracker(this.get<RawIssue>(`issues/${number}`)));
    return raw && toIssue(raw);
  }

  private async openIssues(filter: { created_by?: string; labels?: string }): Promise<Issue[]> {
    return (await this.list<RawIssue>('issues', { state: 'open', type: 'issues', ...filter })).map(toIssue);
  }

  /** There are none of an account that is gone, or with the tracker off. */
  async issuesOpenedBy(logins: string[]): Promise<Issue[]> {
    const issues: Issue[] = [];
    for (const created_by of logins) issues.push(...((await unlessNotFound(this.openIssues({ created_by }))) ?? []));
    return issues;
  }

  /** For a label that it does not know, the server lists every issue. */
  async labelledIssues(label: string): Promise<Issue[]> {
    const listed = await this.inTracker(this.openIssues({ labels: label }));
    return listed.filter(({ labels }) => labels.some((name) => name.toLowerCase() === label.toLowerCase()));
  }

  async events(number: number): Promise<IssueEvent[]> {
    const all = await unlessNotFound(this.list<RawEvent>(`issues/${number}/timeline`, {}, { uncounted: true }));
    return (all ?? []).map(toEvent).sort((a, b) => a.id - b.id);
  }

  /** The API does not tell an edit of the text from any other change, so every later change counts as one. */
  async editedSince({ number }: Issue, time: string): Promise<boolean> {
    const issue = await this.issue(number);
    return !issue || msBetween(time, issue.updatedAt) > OWN_CHANGE_MS;
  }

  /** With the tracker off, the server still lets an administrator open an issue, which nobody can then see. */
  async createIssue(title: string, body: string): Promise<Issue> {
    if (!(await this.settings()).internal_tracker) throw this.trackerIsOff();
    return toIssue(await this.send<RawIssue>('POST', 'issues', { title, body }));
  }

  async editIssue(number: number, change: { body?: string; state?: 'closed' }): Promise<void> {
    await this.send('PATCH', `issues/${number}`, change);
  }

  /** Makes a label, unless the repository has it. Returns its name as it is spelt there. */
  async ensureLabel(name: string): Promise<string> {
    const label = { name, color: '#5319e7', description: 'Agents work on this issue' };
    const known = (await this.list<RawLabel>('labels')).find(isNamed(name));
    return (known ?? (await this.send<RawLabel>('POST', 'labels', label))).name;
  }

  /** The server passes over a label that it does not know. */
  async addLabel(number: number, label: string): Promise<void> {
    await this.send('POST', `issues/${number}/labels`, { labels: [await this.ensureLabel(label)] });
  }

  async removeLabel(number: number, label: string): Promise<void> {
    const labels = await unlessNotFound(this.get<RawLabel[]>(`issues/${number}/labels`));
    for (const { id } of labels?.filter(isNamed(label)) ?? [])
      await this.send('DELETE', `issues/${number}/labels/${id}`);
  }

  /** The list starts with the oldest, so its first page serves to find the last ones. */
  async latestComments(): Promise<Comment[]> {
    const ask = (page: number) => this.read<Authored[]>('issues/comments', { page, limit: PAGE });
    const { data: first, total } = await ask(1);
    const latest: Authored[] = [];
    const lastPage = first.length && Number.isFinite(total) ? Math.ceil(total / first.length) : 1;
    for (let page = lastPage; page > 0 && latest.length < PAGE; page--)
      latest.unshift(...(page === 1 ? first : (await ask(page)).data));
    return [...new Map(latest.map((raw) => [raw.id, toComment(raw)])).values()];
  }

  async comments(number: number, known: Comment[] = [], total?: number): Promise<Comment[]> {
    const all =
      known.length === total ? known : (await this.get<Authored[]>(`issues/${number}/comments`)).map(toComment);
    return all.toSorted((a, b) => a.id - b.id);
  }

  async comment(id: number): Promise<Comment | undefined> {
    const raw = await unlessNotFound(this.get<Authored | undefined>(`issues/comments/${id}`));
    return raw && toComment(raw);
  }

  /** A remark says so itself, and the API gives a review's own text as it was first written. */
  async isEditedInReview({ edited }: Comment): Promise<boolean> {
    return edited;
  }

  async createComment(number: number, body: string): Promise<Comment> {
    return toComment(await this.send<Authored>('POST', `issues/${number}/comments`, { body }));
  }

  async editComment(id: number, body: string): Promise<void> {
    await this.send('PATCH', `issues/comments/${id}`, { body });
  }

  async deleteComment(id: number): Promise<void> {
    await unlessNotFound(this.send('DELETE', `issues/comments/${id}`));
  }
}
