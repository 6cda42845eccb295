// Every remote here is a folder or a loopback server of the test's own.
import { expect, onTestFinished, test } from 'vitest';
import { main } from '../../src/cli/main.ts';
import { serve } from '../faults/http-remote.js';
import { startGitHub } from '../github/stand-in/index.ts';
import { branches, calls, fresh, run, scripted } from '../run/support.js';

const objective = 'Mend the flaw that is not disclosed yet';

/** A run that stops as soon as it has started, which is after the state is created. */
function start({ world, repo }, input, hooks) {
  const stop = new AbortController();
  const how = { signal: stop.signal, on_start: () => stop.abort(), ...hooks };
  return run(repo, { objective, command: scripted(world), ...input }, how);
}

async function overHttp() {
  const made = fresh({ config: {} });
  const server = await serve(made.world);
  made.repo.git('remote set-url origin', server.url);
  return { ...made, server };
}

test('where a stranger could fetch, nothing is pushed until the person has agreed, once', async () => {
  const made = await overHttp();
  await expect(start(made)).rejects.toMatchObject({
    code: 'repository_public',
    next: [expect.stringContaining('--public'), 'loopx init --remote URL'],
  });
  await expect(start(made, {}, { ask: async () => 'no' })).rejects.toMatchObject({ code: 'repository_public' });
  expect([branches(made.code), calls(made.world)]).toEqual([['main'], []]);

  const asked = [];
  const ask = async (question) => asked.push(question) && 'yes';
  await start(made, {}, { ask });
  await start(made, { objective: 'Another thing' }, { ask });
  expect(asked).toEqual([expect.stringContaining('origin is a public repository')]);
  expect(branches(made.code)).toContain('loopx/state');
});

test("a repository that only the user's logins open is not public", async () => {
  const made = await overHttp();
  const { world, repo, server } = made;
  let strangers = 0;
  server.on.list = ({ request, response, pass }) => {
    if (request.headers.authorization || request.headers['x-login']) return pass();
    strangers++;
    response.writeHead(401, { 'WWW-Authenticate': 'Basic' }).end();
  };
  repo.git('remote set-url origin', server.url.replace('//', '//ann:decoy@'));
  repo.git('config --global http.extraHeader', ['X-Login: decoy']);
  repo.git('config --global credential.helper', ['!printf "username=ann\\npassword=decoy\\n"; :']);
  world.home.write({ '.netrc': 'machine 127.0.0.1 login ann password decoy\n' });
  await start(made);
  expect([strangers, branches(made.code).includes('loopx/state')]).toEqual([1, true]);
});

test('a repository that the forge calls public needs --public', async () => {
  const made = fresh({ config: {} });
  const github = await startGitHub({ remote: made.code.dir });
  onTestFinished(() => github.stop());
  github.isPrivate = false;
  const hosted = { ...made, repo: made.repo.with(github.env()) };
  await expect(start(hosted)).rejects.toMatchObject({ code: 'repository_public' });
  expect((await hosted.repo.run('init')).error.code).toBe('repository_public');
  await start(hosted, { public: true });
  expect(branches(made.code)).toContain('loopx/state');
});

test('init and start-goal ask too, on a terminal, and a state that is there already needs no consent', async () => {
  const { repo, code } = await overHttp();
  const join = ['start-goal', '--goal-id', 'g', '--objective', objective, '--host-surface', 'shell', '--agent-id', 'a'];
  const asked = [];
  const onTerminal = (answer) => {
    const confirm = async (question) => asked.push(question) && answer;
    return main(join, { cwd: repo.dir, env: repo.env, out() {}, err() {}, confirm });
  };
  expect(await repo.run('init')).toMatchObject({
    exit: 3,
    error: { code: 'repository_public', next: ['loopx init --public', 'loopx init --remote URL'] },
  });
  expect([await onTerminal(false), branches(code)]).toEqual([3, ['main']]);
  expect([await onTerminal(true), branches(code)]).toEqual([0, ['loopx/state', 'main']]);
  expect(asked).toEqual(Array(2).fill(expect.stringContaining('origin is a public repository')));
  expect((await repo.ok('init')).result).toBe('adopted');
});

test('a local state is published to a public repository only with consent', async () => {
  const { repo, code } = await overHttp();
  await repo.ok('init --local');
  expect((await repo.run('init --remote origin')).error.next[0]).toBe('loopx init --remote origin --public');
  expect(branches(code)).toEqual(['main']);
  expect((await repo.ok('init --remote origin --public')).result).toBe('published');
});
