// What the sync relies on in every adapter of src/forge/port/repository.ts.
import { expect, it } from 'vitest';

const UTC = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ$/;

/**
 * `site()` gives the adapter's `repository`, whose default branch has a README.md, and the means by which people act on
 * it: `logins` by role, `openIssue`, `label`, `editIssue`, `comment`, `editComment`, `branch`, `review`, `status` and
 * `later`, which lets time pass. The tests share it.
 */
export function contract(site) {
  it('tells roles apart, and reads a file of the default branch', async () => {
    const { repository, logins } = site();
    const roles = [];
    for (const login of [logins.admin, logins.writer, logins.stranger, 'no-such-login'])
      roles.push((await repository.access(login)) ?? 'read');
    expect(roles).toEqual(['admin', 'write', 'read', 'read']);
    expect(await repository.file('README.md')).toMatch(/\S/);
    expect(await repository.file('.loopx/missing.yaml')).toBeUndefined();
  });

  it('lists exactly the open issues with a label, and says who gave it', async () => {
    const { repository, logins, openIssue, label } = site();
    const [one, two, plain] = [await openIssue(logins.stranger), await openIssue(), await openIssue()];
    expect(await repository.labelledIssues('wanted')).toEqual([]);
    await repository.addLabel(two, 'wanted');
    await label(one, 'wanted', logins.writer);
    const labelled = async () => (await repository.labelledIssues('wanted')).map(({ number }) => number).sort();
    expect(await labelled()).toEqual([one, two]);
    expect(await repository.issue(one)).toMatchObject({
      ...{ author: logins.stranger, bot: false, open: true, isPull: false, labels: ['wanted'] },
      updatedAt: expect.stringMatching(UTC),
    });

    await repository.removeLabel(one, 'wanted');
    await repository.removeLabel(plain, 'wanted');
    await repository.editIssue(two, { state: 'closed' });
    expect(await labelled()).toEqual([]);
    expect(await repository.events(one)).toMatchObject([
      { kind: 'labeled', label: 'wanted', author: logins.writer, at: expect.stringMatching(UTC) },
      { kind: 'unlabeled', label: 'wanted' },
    ]);
    expect((await repository.events(two)).at(-1).kind).toBe('closed');
    expect(await repository.issue(9999)).toBeUndefined();
  });

  it('notices an edit of an issue after its label, and an edit of a comment', async () => {
    const { repository, logins, openIssue, label, editIssue, comment, editComment, later } = site();
    const number = await openIssue(logins.stranger);
    await label(number, 'wanted', logins.writer);
    const [{ at }] = await repository.events(number);
    const isEdited = async () => repository.editedSince(await repository.issue(number), at);
    expect(await isEdited()).toBe(false);
    const other = await openIssue();
    const id = await comment(other, logins.admin, 'One');
    expect((await repository.comment(id)).edited).toBe(false);

    await later();
    await editIssue(number, 'Something else');
    await editComment(id, 'Two');
    expect(await isEdited()).toBe(true);
    expect(await repository.comment(id)).toMatchObject({ body: 'Two', edited: true, author: logins.admin });
  });

  it('gives back what it posted, as it was posted', async () => {
    const { repository } = site();
    const body = '<!-- loopx:key -->\n@someone `a` <b> ü';
    const issue = await repository.createIssue('A title', body);
    expect(await repository.issuesOpenedBy([issue.author])).toContainEqual(
      expect.objectContaining({ number: issue.number, body }),
    );
    const made = await repository.createComment(issue.number, body);
    expect(made).toMatchObject({ thread: issue.number, body, author: issue.author, at: expect.stringMatching(UTC) });
    await repository.editComment(made.id, 'Changed');
    expect(await repository.comments(issue.number)).toMatchObject([{ id: made.id, body: 'Changed' }]);
    await repository.deleteComment(made.id);
    await repository.deleteComment(made.id);
    expect([await repository.comment(made.id), await repository.comments(issue.number)]).toEqual([undefined, []]);
  });

  it('reads past a page: all comments of a thread in order, and the newest of the repository', async () => {
    const { repository, logins, openIssue, comment } = site();
    const number = await openIssue();
    const ids = [];
    for (let n = 0; n < repository.pageSize + 3; n++) ids.push(await comment(number, logins.writer, `${n}`));
    expect((await repository.comments(number)).map(({ id }) => id)).toEqual(ids);
    const latest = (await repository.latestComments()).map(({ id }) => id);
    expect(latest).toEqual(expect.arrayContaining(ids.slice(3)));
  });

  it('follows a pull request through CI and reviews, and merges only the commit that it was given', async () => {
    const { repository, logins, branch, review, status } = site();
    const { base, head } = await branch('work/one');
    const { number } = await repository.createPull({ title: 'Work', body: 'Old', head: 'work/one', base: 'main' });
    await repository.editPull(number, { body: 'New' });
    const summary = { number, head, branch: 'work/one', base: 'main', defaultBranch: 'main', fork: false, body: 'New' };
    expect(await repository.pulls()).toMatchObject([{ ...summary, state: 'open', draft: false }]);
    expect(await repository.pullsFrom(['work/one', 'other'], 'main')).toMatchObject([{ number }]);
    expect([await repository.pullsFrom(['other']), await repository.pulls({ base: 'other' })]).toEqual([[], []]);
    expect([await repository.isAhead(head, base), await repository.isAhead(base, head)]).toEqual([true, false]);
    expect((await repository.issue(number)).isPull).toBe(true);
    expect((await repository.createComment(number, 'Here')).thread).toBe(number);

    const results = async () =>
      (await repository.jobsOn(head, { isMerge: false })).map(({ name, result }) => `${name} ${result}`).sort();
    expect(await results()).toEqual([]);
    await status(head, 'test', 'pending');
    await status(head, 'test', 'failure');
    await repository.setStatus(head, { context: 'lint', state: 'success', description: 'Fine' });
    expect(await results()).toEqual(['lint success', 'test failure']);

    await review(number, logins.writer, 'CHANGES_REQUESTED', 'No', { path: 'work.txt', line: 1, text: 'Why?' });
    const pull = await repository.pull(number, { mergeability: true });
    expect(pull).toMatchObject({
      conflict: false,
      reviews: [{ author: logins.writer, state: 'CHANGES_REQUESTED', commit: head, body: 'No' }],
      remarks: [{ review: pull.reviews[0].id, path: 'work.txt', line: 1, text: 'Why?' }],
    });

    expect(await repository.merge(number, base)).toMatchObject({
      status: 'failed',
      why: expect.stringMatching(/head/i),
    });
    expect(await repository.merge(number, head)).toEqual({ status: 'merged' });
    const merged = await repository.pull(number);
    expect(merged).toMatchObject({ ...summary, state: 'merged' });
    expect(await repository.mergeCommit(merged)).toMatch(/^[0-9a-f]{40}$/);
    expect(await repository.file('work.txt')).toBe('work\n');
  });
}
