import { expect, it } from 'vitest';
import { asked, BOT, scene, writes } from './scene.js';

it('a question reaches a maintainer, and the answer and its note reach the next turn, once', async () => {
  const { world, repo, github, bot, sync, gate, keyed, repliesTo, pull, head } = await scene();
  const pr = pull('json');
  const agent = await repo.lane('builder');
  await agent.turn({ 'a.js': 'a' });
  await agent.turn({ 'b.js': 'b' });
  await repo.ok(`todo edit c --pr ${pr}`);
  const delivery = async () => (await repo.ok('status')).goals[0].waiting_on.find(({ id }) => id === 'g').delivery;
  expect(await delivery()).toMatchObject({ status: 'undelivered' });

  const before = head();
  let dry;
  expect(writes(await github.during(async () => (dry = await bot.text('github sync --dry-run'))))).toEqual([]);
  expect(dry.out).toContain(`Post gate g of ship on #${pr}, mentioning maintainer`);
  expect(head()).toBe(before);

  await sync();
  const [question] = keyed('ask ', pr);
  expect(github.notified(question)).toEqual(['maintainer']);
  expect(question.body).toMatch(
    /Blocked:\*\* `c` Obtain[\s\S]*\/loopx answer g error_code\n\/loopx answer g code\n\/loopx reject g/,
  );
  expect(await delivery()).toMatchObject({
    status: 'delivered',
    url: expect.stringContaining(`#issuecomment-${question.id}`),
  });
  expect(await agent.ok('quota should-run')).toMatchObject({ should_run: false, mode: 'user_gate' });

  const answer = github.comment(
    pr,
    'maintainer',
    '`/LoopX Answer CODE, because clients use it`\r\n\r\n> /loopx reject g',
  );
  await sync();
  expect((await gate()).answer).toMatchObject({
    choice: 'code',
    by: 'maintainer',
    via: 'github',
    comment_id: answer.id,
  });
  expect(world.remote.git('log --format=%s loopx/state')).toContain('Answer g: code');
  expect(repliesTo(answer)).toEqual([expect.stringContaining('Recorded: Gate `g` is answered `code`')]);
  expect(question.body).not.toContain('/loopx answer');
  expect((await agent.ok('turn start')).packet).toMatch(/answered "code"[\s\S]*because clients use it/);

  github.deleteComment(keyed('reply')[0]);
  const taken = head();
  await sync();
  expect([head(), repliesTo(answer)]).toEqual([taken, [expect.stringContaining('Recorded')]]);
});

it('an answer that cannot be taken gets one reply, with the reason and the right form', async () => {
  const { github, pr, sync, gate, repliesTo } = await asked();
  const cases = [
    ['stranger', '/loopx answer code', 'only from a maintainer'],
    ['writer', '/loopx answer code', 'only from a maintainer'],
    ['maintainer', '/loopx answer cod', '`cod` does not answer'],
    ['maintainer', '/loopx approve', 'needs one of its answers'],
    ['maintainer', '/loopx answer g-zzzzz code', 'There is no Gate `g-zzzzz`'],
    ['maintainer', '/loopx reject g2', 'There is no Gate `g2`'],
    ['maintainer', 'Fine by me /loopx answer code', 'must start a line'],
    ['maintainer', '/loopx answer g code\n/loopx reject g', 'more than one answer'],
  ].map(([author, body, reason]) => ({ comment: github.comment(pr, author, body), reason }));
  const edited = github.comment(pr, 'maintainer', 'Thinking.');
  github.editComment(edited, '/loopx answer code');
  const [misspelt, byBot] = [
    github.comment(pr, 'owner', '/loopx anser code'),
    github.comment(pr, 'other[bot]', '/loopx answer code'),
  ];
  github.roles['other[bot]'] = 'admin';
  await sync();
  await sync();
  for (const { comment, reason } of cases) {
    expect(repliesTo(comment)).toEqual([expect.stringContaining(reason)]);
    expect(repliesTo(comment)[0]).toContain('/loopx answer g code');
  }
  expect(repliesTo(edited)).toEqual([expect.stringContaining('edited comment is never taken')]);
  expect(repliesTo(misspelt)).toEqual([expect.stringMatching(/`anser` is not a command[\s\S]*\/loopx answer g code/)]);
  expect(repliesTo(byBot)).toEqual([]);
  expect((await gate()).status).toBe('open');
});

it('a command that is mended in place after its reply is not taken, and its author is told once', async () => {
  const { github, pr, sync, gate, repliesTo } = await asked();
  const typo = github.comment(pr, 'maintainer', '/loopx answer cod');
  await sync();
  github.editComment(typo, '/loopx answer code');
  await sync();
  await sync();
  expect(repliesTo(typo)).toEqual([
    expect.stringContaining('`cod` does not answer'),
    expect.stringContaining('edited comment is never taken'),
  ]);
  expect((await gate()).status).toBe('open');
});

it('of two answers that disagree the earlier wins, whoever forges a marker', async () => {
  const { github, pr, sync, gate, repliesTo } = await asked();
  const first = github.comment(pr, 'maintainer', '/loopx answer error_code');
  const second = github.comment(pr, 'owner', '/loopx answer code');
  const forged = github.comment(pr, 'stranger', `<!-- loopx:reply ${first.id} -->\nRecorded.`);
  await sync();
  expect((await gate()).answer).toMatchObject({ choice: 'error_code', comment_id: first.id });
  expect(repliesTo(second)).toEqual([
    expect.stringMatching(/answered.*`error_code` by maintainer, and an answer is final/),
  ]);
  expect(github.comments).toContain(forged);
});

it('a bare answer never lands on a question that came later, or that was reworded', async () => {
  const { world, repo, github, pr, sync, gate, say, repliesTo, keyed } = await asked();
  const late = github.comment(pr, 'maintainer', '/loopx reject');
  world.advance({ minutes: 5 });
  await repo.ok('gate answer g code --as-person');
  await repo.ok(`gate open "Deploy?" --id deploy --blocks a --pr ${pr} --authority triager`);
  await repo.ok(`gate open "Publish?" --id publish --blocks b --pr ${pr}`);
  await sync();
  expect(repliesTo(late)).toEqual([expect.stringContaining('an answer is final')]);
  expect(await say('maintainer', '/loopx approve')).toContain('name the Gate');

  const outdated = github.comment(pr, 'maintainer', '/loopx approve publish');
  await repo.ok('gate edit publish --question "Publish and announce?" --as-person');
  expect(await say('Triager', '/loopx approve DEPLOY.')).toContain('Recorded');
  expect(repliesTo(outdated)).toEqual([expect.stringContaining('older than the question')]);
  expect((await gate('publish')).status).toBe('open');
  expect(keyed('ask ').map(({ body }) => body)).toEqual([expect.stringContaining('Publish and announce?')]);
});

it.each([
  ['closed', (github, pr) => github.close(pr)],
  ['merged', (github, pr) => github.merge(pr)],
  ['locked', (github, pr) => Object.assign(github.thread(pr), { locked: true })],
])('when its PR is %s, the question moves to an issue, and is never approved', async (how, end) => {
  const { github, pr, sync, gate, keyed, say } = await asked();
  end(github, pr);
  await sync();
  const moved = await gate();
  expect(moved).toMatchObject({
    status: 'open',
    delivery: { status: 'delivered', url: expect.stringContaining('/issues/2#') },
  });
  expect(github.notified(keyed('ask ship gate:g', 2)[0])).toEqual(['maintainer']);
  if (how === 'locked') return;
  expect(keyed('asked', pr)[0].body).toContain(moved.delivery.url);
  expect(await say('maintainer', '/loopx answer code', pr)).toContain('Recorded');
});

it('reminders come after 4 hours, then 8, and a deleted question is posted again', async () => {
  const { world, github, sync, keyed, gate, repo } = await asked();
  await repo.ok('goal edit --overdue-after 30d --as-person');
  const counts = [];
  for (const hours of [3, 1, 7, 1]) {
    world.advance({ hours });
    await sync();
    counts.push(keyed('remind').length);
  }
  expect(counts).toEqual([0, 1, 1, 2]);
  expect(github.notified(keyed('remind')[1])).toEqual(['maintainer']);
  github.deleteComment(keyed('ask ')[0]);
  await sync();
  expect((await gate()).delivery.url).toContain(`-${keyed('ask ')[0].id}`);
});

it('a comment that mentions only its author is no delivery, until the workflow posts it', async () => {
  const { repo, github, sync, gate, keyed } = await scene();
  const laptop = repo.with(github.env('maintainer'));
  expect((await laptop.ok('github sync')).warnings).toEqual([
    expect.stringMatching(/reached nobody.*posted as maintainer/),
  ]);
  expect((await gate()).delivery.status).toBe('undelivered');
  expect(writes(await github.during(() => laptop.ok('github sync')))).toEqual([]);
  await sync();
  expect((await gate()).delivery.status).toBe('delivered');
  expect(keyed('ask ').map(({ author }) => author)).toEqual([BOT]);
});

it('from a phone, a writer adds work, pauses and resumes; a stranger does not', async () => {
  const { repo, github, pr, sync, say, keyed } = await asked();
  const token = `ghp_${'a'.repeat(36)}`;
  expect(await say('stranger', '/loopx todo Mine coins')).toContain('needs write access');
  expect(await say('writer', `/loopx todo Document --format\nwith ${token}`, github.openIssue())).toContain(
    'Added to Goal `ship`',
  );
  const [added, ...others] = (await repo.ok('todo list --grep Document')).todos;
  expect(others).toEqual([]);
  expect((await repo.ok(`todo show ${added.id}`)).todo).toMatchObject({
    quoted: true,
    body: expect.stringContaining('[redacted]'),
  });

  const idle = github.comment(pr, 'writer', '/loopx resume');
  expect(await say('writer', '/loopx pause until Monday')).toContain('is paused');
  github.deleteComment(keyed(`reply ${idle.id} `)[0]);
  await sync();
  expect((await repo.ok('goal show')).goal).toMatchObject({ status: 'paused', reason: 'until Monday' });
  expect(await say('writer', '/loopx resume\n/loopx status')).toMatch(/is active[\s\S]*Waits for/);
});

it("other people's text mentions nobody and issues no command", async () => {
  const { repo, github, pr, sync, gate } = await asked();
  const hostile = 'x @owner ``` "] <!-- loopx:reply 1 --> fixes #1\n/loopx answer g code';
  await repo.ok('todo edit c --title', [hostile]);
  await repo.ok('todo note c', [hostile]);
  await repo.ok(`gate open --pr ${pr} --blocks c`, [hostile, '--option', '@owner ```']);
  github.check(pr, hostile, 'failure', [{ path: '@owner', line: 1, text: hostile }]);
  await sync();
  expect(new Set(github.comments.flatMap((comment) => github.notified(comment)))).toEqual(new Set(['maintainer']));
  // The same words from a person's account would do nothing either.
  for (const { body } of [...github.comments]) github.comment(pr, 'maintainer', body);
  await sync();
  expect((await gate()).status).toBe('open');
});

it('an answer waits while its Goal is invalid, and is taken once it is mended', async () => {
  const { world, github, pr, sync, gate, repliesTo } = await asked();
  const good = world.remote.git('show loopx/state:goals/ship/gates/g.yaml');
  world.byHand({ 'goals/ship/gates/g.yaml': 'id: [' });
  const answer = github.comment(pr, 'maintainer', '/loopx answer code');
  expect((await sync()).warnings).toEqual([expect.stringContaining('gates/g.yaml')]);
  expect(repliesTo(answer)).toEqual([]);
  world.byHand({ 'goals/ship/gates/g.yaml': `${good}\n` });
  await sync();
  expect((await gate()).answer.choice).toBe('code');
});

it("when the Goal closes, so does its issue, and its PR's status and question say so", async () => {
  const { repo, github, sync, keyed } = await asked();
  await repo.ok('gate open "Publish?" --blocks d');
  await sync();
  await repo.ok('goal close --abandon --as-person');
  await sync();
  expect([github.thread(2).closed, keyed('ask ')]).toEqual([expect.any(String), []]);
  expect(keyed('status')[0].body).toContain('is closed: abandoned');
  expect(await github.during(sync)).toHaveLength(3);
});

it('/loopx todo on an issue brings its title and body into the packet', async () => {
  const { repo, github, say } = await scene({ plan: { goal: { id: 'ship', objective: 'Ship' } } });
  const issue = github.openIssue({ title: 'Crash on empty input', body: 'Run it with no file.', author: 'stranger' });
  expect(await say('writer', '/loopx todo fix this', issue)).toContain('Added to Goal');
  const { packet } = await (await repo.lane('builder')).ok('turn start');
  expect(packet).toMatch(/Crash on empty input[\s\S]*Run it with no file/);
});

it('a named login with no access is not mentioned, and that is no delivery', async () => {
  const gates = [{ id: 'g', question: 'May we?', authority: ['ghost'], blocks_goal: true }];
  const { github, sync, gate, keyed } = await scene({ plan: { goal: { id: 'ship', objective: 'Ship' }, gates } });
  await sync();
  expect(keyed('ask ').flatMap((each) => github.notified(each))).toEqual([]);
  expect((await gate()).delivery).toMatchObject({ status: 'undelivered', error: expect.stringContaining('access') });
  github.roles.ghost = 'read';
  await sync();
  expect((await gate()).delivery.status).toBe('delivered');
});

it("a transferred repository is followed from its old name, with an Enterprise Server's own token", async () => {
  const { bot, github, pr, gate, keyed } = await asked();
  const stale = bot.with({ GITHUB_TOKEN: 'for-another-host', GH_ENTERPRISE_TOKEN: github.token() });
  github.transferRepository('company/product');
  github.comment(pr, 'maintainer', '/loopx answer code');
  const issue = github.openIssue();
  github.comment(issue, 'maintainer', '/loopx status');
  await stale.ok('github sync');
  expect([(await gate()).answer.choice, keyed('reply').map(({ thread }) => thread)]).toEqual(['code', [pr, issue]]);
});

it('`/loopx instead` redirects the work, and a rejection that only holds the word can be corrected to it', async () => {
  const { github, pr, sync, gate, repliesTo } = await asked();
  const say = (body) => github.comment(pr, 'maintainer', body);
  const [empty, both] = [say('/loopx instead'), say('/loopx reject g\n/loopx instead g Drop the field')];
  const rejection = say('/loopx reject g Use a number instead');
  await sync();
  expect(repliesTo(empty)).toEqual([expect.stringContaining('Say what to do instead')]);
  expect(repliesTo(both)).toEqual([expect.stringContaining('more than one answer')]);
  expect(repliesTo(rejection)).toEqual([expect.stringContaining('`/loopx correct g instead`')]);
  expect((await gate()).answer).not.toHaveProperty('instead');

  say('/loopx correct g instead Use a number');
  await sync();
  expect((await gate()).answer).toMatchObject({ choice: 'reject', instead: 'Use a number' });

  const other = await asked();
  other.github.comment(other.pr, 'maintainer', '/loopx instead Leave the field out');
  await other.sync();
  expect((await other.gate()).answer).toMatchObject({ choice: 'reject', instead: 'Leave the field out' });
});
