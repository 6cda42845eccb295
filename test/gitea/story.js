// From a labelled issue to its merge, on a real Gitea, with `loopx run` as the only thing that syncs at first.
import { expect } from 'vitest';
import { homeFile, run, scripted } from '../run/support.js';
import { scene } from './scene.js';

const STEPS = {
  replan: [
    `result 'todos: [{ id: a, title: Add the flag }]' 'gates: [{ id: g, question: "What is the field called? See #2 and !2, @stranger", options: [code, error_code], blocks: [a] }]'`,
    `result 'summary: The help text gets an example.' 'todos: [{ id: b, title: Add an example }]'`,
  ],
  audit: `result 'findings: [{ item: "1", met: true, saw: The flag prints JSON }]'`,
};

const WITH_COST = ['sh', '-c', `echo '{"cost_usd": 0.1}' > "$LOOPX_USAGE_FILE"; exec "$@"`, 'sh'];

const [issue, pr] = [1, 2];

/** `look` is called wherever a maintainer would open a page. */
export async function story(gitea, look = async () => {}) {
  const made = await scene(gitea);
  const { world, repo, as, comment, keyed, repliesTo, say } = made;
  const command = [...WITH_COST, ...scripted(world, STEPS)];
  const work = () => run(repo, { all: true, command }, { pace: { pollMs: 20_000, backoffMs: 10 } });
  const pull = () => as('maintainer', 'GET', `pulls/${pr}`);
  const ci = async (state, description) =>
    as('maintainer', 'POST', `statuses/${(await pull()).head.sha}`, { context: 'test', state, description });
  const review = (event, body, comments) => as('a.writer', 'POST', `pulls/${pr}/reviews`, { event, body, comments });
  const page = (path) => look(`${gitea.url}/maintainer/${made.name}/${path}`);
  expect(made.setUp.next).toContain('git config loopx.issues true');
  repo.git('config loopx.issues true');

  await made.labelledIssue('Add --format json', 'Scripts need to read the output.', 'stranger');
  const first = await work();
  const [question] = await keyed('ask issue-1 gate:g', issue);
  expect(question?.body, first.said).toContain('@maintainer Goal `issue-1` needs a decision');
  expect((await repo.ok('gate show g')).gate.delivery).toMatchObject({ status: 'delivered', url: question.html_url });
  const rendered = await gitea.api('bot', 'POST', '/markdown', {
    ...{ Mode: 'comment', Context: `/maintainer/${made.name}`, Text: question.body },
  });
  expect([...rendered.matchAll(/<a [^>]*>([^<]*)/g)].map(([, words]) => words)).toEqual(['@maintainer']);
  await page(`issues/${issue}`);

  const refused = await comment('stranger', issue, '/loopx answer error_code');
  await comment('maintainer', issue, '/loopx answer code');
  const second = await work();
  expect(await repliesTo(refused, issue)).toEqual([expect.stringContaining('only from a maintainer')]);
  expect((await repo.ok('gate show g')).gate.answer).toMatchObject({ choice: 'code', by: 'maintainer', via: 'gitea' });
  expect(second.said).toContain(`Opened ${gitea.url}/maintainer/${made.name}/pulls/${pr}`);
  expect((await pull()).body).toContain('Closes #1');

  await ci('failure', 'AssertionError: no newline');
  await review('REQUEST_CHANGES', 'Name the constant', [{ path: 'a.txt', new_position: 1, body: 'This one' }]);
  await comment('maintainer', pr, '/loopx steer Put an example in the help text too');
  const third = await work();
  const packets = [1, 2].map((n) => homeFile(world, `packet-repair-2-${n}-1`)).join();
  expect(packets, third.said).toContain('AssertionError: no newline');
  expect(packets).toMatch(/Name the constant\n.*a\.txt:1: This one/);
  expect(homeFile(world, 'packet-replan-2')).toContain('Put an example in the help text too');

  await review('APPROVED', 'Better');
  expect(await say('maintainer', pr, '/loopx merge')).toContain('CI has not finished');
  await page(`pulls/${pr}`);
  await ci('success');
  const judged = (await pull()).head.sha;
  const denied = await comment('a.writer', pr, '/loopx merge');
  expect(await say('maintainer', pr, '/loopx merge')).toContain(`\`${judged.slice(0, 7)}\` is merged`);
  expect(await repliesTo(denied, pr)).toEqual([expect.stringContaining('admin role')]);

  repo.git('pull -q');
  expect(repo.git('rev-parse HEAD^2')).toBe(judged);
  expect(repo.git('ls-files *.txt').split('\n')).toEqual(['a.txt', 'b.txt', 'repair-2-1.txt', 'repair-2-2.txt']);
  expect((await repo.ok('goal show --goal-id issue-1')).goal).toMatchObject({ status: 'closed', outcome: 'achieved' });
  expect((await as('maintainer', 'GET', `issues/${issue}`)).state).toBe('closed');
  expect(await keyed('status', issue)).toMatchObject([{ body: expect.stringContaining('is closed: achieved') }]);
  const timeline = await as('maintainer', 'GET', `issues/${pr}/timeline`);
  repo.git('fetch -q origin loopx/state');
  const stateCommits = repo.git('rev-list FETCH_HEAD').split('\n');
  const references = timeline.flatMap(({ ref_commit_sha }) => ref_commit_sha || []);
  expect(references).toContain(repo.git('rev-parse HEAD'));
  expect(references.filter((commit) => stateCommits.includes(commit))).toEqual([]);
  await page(`issues/${issue}`);
  await page(`pulls/${pr}`);
}
