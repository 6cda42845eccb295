// Public code, with the state in a private repository. Every text of the state holds the word "secret".
import { execFile } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { expect, it } from 'vitest';
import { run, scripted } from '../run/support.js';
import { hook } from '../runner/support.js';
import { scene } from './scene.js';
import { Forge } from './stand-in/forge.ts';

const RUNNER = fileURLToPath(new URL('../../dist/github-runner.cjs', import.meta.url));
const STATE_URL = 'https://github.example/example/state.git';

const plan = {
  goal: { id: 'ship', objective: 'A secret request', checks: ['test'], into: 'loopx/goal/ship' },
  todos: [{ id: 'a', title: 'A secret title' }],
  gates: [{ id: 'g', question: 'A secret question?', options: ['secret-1', 'secret-2'], blocks: ['a'] }],
};

it('nothing that is posted or logged in the public repository quotes the state', async () => {
  const { world, repo, github, keyed } = await scene({ notify: false, plan: null });
  world.home.git('clone -q --bare remote.git state.git');
  world.home.git('config --global', [`url.${world.at('state.git').dir}.insteadOf`, STATE_URL]);
  repo.push({ '.loopx/config.yaml': `state: { url: "${STATE_URL}" }\nchecks: { test: { run: "true" } }\n` });
  const state = new Forge({ name: 'example/state', remote: world.at('state.git').dir });
  github.others.push(state);
  github.isPrivate = false;
  const user = world.clone().with({ ...github.env(), LOOPX_STATE_TOKEN: github.token('owner') });
  await user.ok('github setup --notify maintainer --uses example/git-loopx@v1');
  user.push({}, 'Add the workflow');
  await user.ok('goal apply', user.plan(plan));

  // An edit could hide an earlier text, so all that ever showed is kept.
  const shown = new Set();
  const look = () => {
    const ours = github.comments.filter(({ author }) => author !== 'maintainer' && author !== 'stranger');
    for (const { title = '', body } of [...github.threads, ...ours]) shown.add(`${title}\n${body}`);
  };
  github.before = look;
  const job = async (...args) => {
    const running = promisify(execFile)(process.execPath, [RUNNER, ...args], { cwd: user.dir, env: user.env });
    const { stdout, stderr } = await running.catch((failed) => failed);
    shown.add(stdout + stderr);
    return stdout;
  };
  await job();
  expect(github.notified(keyed('ask ')[0])).toEqual(['maintainer']);

  world.advance({ hours: 5 });
  github.comment(1, 'stranger', '/loopx approve\n/loopx what\n/loopx status');
  github.comment(1, 'maintainer', '/loopx status\n/loopx answer g other\n/loopx revert b');
  github.comment(1, 'maintainer', 'I think /loopx approve');
  await user.ok('github sync');
  expect(keyed('remind'), [...shown].join('\n')).toHaveLength(1);
  github.comment(1, 'maintainer', '/loopx answer g secret-1');
  expect(await job()).toContain('A private change');
  expect(keyed('reply').map(({ body }) => body)).toMatchObject(
    [/not done.*write access/s, /waits for a person.*not done/s, /not taken/, /Recorded/].map((pattern) =>
      expect.stringMatching(pattern),
    ),
  );

  const { said } = await run(user, { goal_id: 'ship', command: scripted(world) });
  expect(github.thread(2)?.title, said).toBe('Goal ship');
  expect(await job('status')).toContain('is left out');
  expect(keyed('ask ', 2)).toHaveLength(1);
  look();

  // A warning quotes a record that was spoiled by hand, and an error quotes the state's remote.
  const stateRemote = world.at('state.git');
  const sound = stateRemote.git('rev-parse loopx/state');
  world.home.git('clone -q -b loopx/state state.git by-hand');
  const byHand = world.at('by-hand');
  const file = byHand
    .git('ls-files')
    .split('\n')
    .find((path) => path.endsWith('/goal.yaml'));
  byHand.write({ [file]: `${byHand.git(`show HEAD:${file}`)}\nsecret_remark: true\n` }).git('commit -qam Edit');
  byHand.git('push -q');
  expect(`${(await user.ok('github sync')).warnings}`).toContain('secret_remark');
  expect(await job()).toContain('::warning::This log leaves out 1 warning');
  shown.add(JSON.stringify(await user.with({ CI: 'true' }).ok('github sync')));
  byHand.git(`checkout ${sound} -- .`);
  byHand.git('commit -qm Undo');
  byHand.git('push -q');
  hook(stateRemote.dir, 'update', 'echo "A secret rule" >&2; exit 1');
  github.comment(1, 'maintainer', '/loopx pause');
  expect(await job()).toMatch(/::error::.*push_refused/);
  hook(stateRemote.dir, 'update', 'exit 0');
  expect([...shown].filter((text) => /secret/i.test(text))).toEqual([]);

  state.isPrivate = false;
  await user.ok('github sync');
  expect(github.thread(1).body).toContain('A secret request');
});
