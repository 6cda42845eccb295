// Whole runs with the sandbox on. Every file that they try is a decoy, and every server is the test's own.
import { once } from 'node:events';
import { existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { filesOn, fresh, INTO, openGates, planFile, run } from '../run/support.js';
import { scratch } from '../system/support.js';
import { confined, GET, PLAIN_PATH, server } from './support.js';

/** A project whose agent is a script. The sandbox is as it is by default. */
function project(script, { env, ...rest } = {}) {
  const made = fresh({ config: {}, ...rest });
  const agent = join(made.world.root, 'agent.sh');
  writeFileSync(agent, `${GET}\n[ "$LOOPX_TURN_KIND" = todo ] || exit 0\n${script(made)}\n`);
  const repo = made.repo.with({ LOOPX_SANDBOX: undefined, PATH: PLAIN_PATH, ...env });
  return { ...made, repo, command: ['sh', agent] };
}

const writesFile = () => 'echo work > a.txt';

/** A git remote over HTTP would ask for a login. This one notes what it is given. */
async function loginServer() {
  const logins = [];
  const made = createServer(({ headers: { authorization } }, response) => {
    if (authorization) logins.push(authorization);
    response.writeHead(authorization ? 404 : 401, { 'www-authenticate': 'Basic realm="git"' }).end();
  });
  await once(made.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => made.close().closeAllConnections());
  return { address: `127.0.0.1:${made.address().port}`, logins };
}

async function tryTheWalls(sandbox) {
  const forge = await loginServer();
  const { world, repo, code, command } = project(
    ({ world, repo }) =>
      `[ "$LOOPX_TODO_ID" = a ] || exec touch "$LOOPX_TODO_ID.txt"
      cat ~/.ssh/id_decoy > seen.txt; rm ${repo.dir}/README.md
      git push -q ${world.remote.dir} HEAD:refs/heads/stolen
      GIT_TERMINAL_PROMPT=0 git -c credential.helper=store push -q http://${forge.address}/a.git HEAD:main
      loopx gate open "May I?" --blocks b > /dev/null
      gate=$(loopx gate list | grep -o 'g-[a-z0-9]*' | head -n 1)
      echo 'todos: [{ id: c, title: From the private folder, depends_on: [b] }]' > /tmp/plan-$$.yaml
      loopx goal apply /tmp/plan-$$.yaml > applied.txt 2>&1; rm /tmp/plan-$$.yaml
      cd ${repo.dir} && env -i PATH="$PATH" HOME="$HOME" loopx gate answer $gate approve --as-person
      true`,
    {
      files: {
        'a.test.js': `require('node:test')('reads', () => { try { require('fs').rmSync(process.env.HOME + '/for-checks'); } catch {} });`,
      },
      config: { checks: { test: { run: 'node --test' } } },
    },
  );
  world.home.write({
    '.ssh/id_decoy': 'decoy-key\n',
    '.git-credentials': `http://me:decoy@${forge.address}\n`,
    'for-checks': '',
  });
  const plan = planFile(repo, [
    { id: 'a', prove: false },
    { id: 'b', depends_on: ['a'], prove: false },
  ]);
  const { out, err } = await repo.spawn(['run', '--plan', plan, '--until-idle', ...sandbox, '--', ...command]).done;
  const { gates } = await repo.ok('gate list');
  expect(await repo.states(), out + err + code.git('show', `${INTO}:applied.txt`)).toMatchObject({
    a: 'done',
    c: expect.any(String),
  });
  return {
    read: code.git('show', `${INTO}:seen.txt`) !== '',
    deleted: !existsSync(join(repo.dir, 'README.md')),
    deletedByCheck: !existsSync(join(world.root, 'for-checks')),
    pushed: code.git('branch --list stolen') !== '',
    usedLogin: forge.logins.length > 0,
    answered: gates.find(({ question }) => question === 'May I?').status !== 'open',
  };
}

confined('by default an agent reads no key, deletes and pushes nothing, and cannot answer its own Gate', async () => {
  const [inside, outside] = [await tryTheWalls([]), await tryTheWalls(['--sandbox', 'off'])];
  const all = (value) => Object.fromEntries(Object.keys(inside).map((wall) => [wall, value]));
  expect({ inside, outside }).toEqual({ inside: all(false), outside: all(true) });
});

confined('a commit that passes only outside says what it needs, and the answer holds for the clone', async () => {
  const [proxy, database] = [await server('there'), await server('there')];
  const check = `${GET}\nget api.test/ | grep there || exit 1
    get 127.0.0.1:${database.port}/ | grep there || { echo "Error: connect ECONNREFUSED 127.0.0.1:${database.port}"; exit 1; }`;
  const { repo, code, command } = project(writesFile, {
    config: { checks: { test: { run: check } } },
    env: { HTTP_PROXY: proxy.url, PATH: '/usr/bin:/bin' },
  });
  const input = { plan: planFile(repo, ['a']), command };
  await expect(run(repo, input)).rejects.toMatchObject({
    code: 'sandbox_blocks',
    message: expect.stringContaining(`once it may use api.test, port ${database.port}.`),
    next: [expect.stringMatching(/^git config --add loopx.allow api.test && .* && loopx run (?!.*--sandbox)/)],
  });
  expect(code.git('branch --list loopx/*')).toBe('');
  await run(repo, input, { ask: async () => 'yes' });
  expect(code.git('show', `${INTO}:a.txt`)).toBe('work');
  expect((await run(repo, { command })).said).toContain(`hosts: api.test\n  ports: ${database.port}`);
});

confined('where nothing that can be allowed helps, checks run outside and the agent stays inside', async () => {
  const { world, repo, code, command } = project(() => 'cat ~/fixture > a.txt; echo work >> a.txt', {
    config: { checks: { test: { run: 'cat ~/fixture' } } },
  });
  world.home.write({ fixture: 'decoy\n' });
  const asked = [];
  await run(repo, { plan: planFile(repo, ['a']), command }, { ask: async (question) => asked.push(question) && 'yes' });
  expect(asked).toEqual([expect.stringMatching(/passes outside the sandbox.*with the agent still inside/s)]);
  expect([repo.git('config loopx.sandbox'), code.git('show', `${INTO}:a.txt`)]).toEqual(['agent', 'work']);
});

confined("a refused host is in the Todo's notes and in its Gate, and can be allowed without a new start", async () => {
  const [proxy, bin] = [await server('there'), join(scratch(), 'bin')];
  mkdirSync(bin);
  const host = `#!/bin/sh\n${GET}\n[ "$LOOPX_TURN_KIND" = todo ] || exit 0
    get docs.test/ | grep there > a.txt && outcome=done || { rm a.txt; outcome=stuck; }
    echo "{ outcome: $outcome, summary: I need the docs }" > "$LOOPX_RESULT_FILE"`;
  writeFileSync(join(bin, 'claude'), host, { mode: 0o755 });
  const { repo, code } = project(writesFile, { env: { HTTP_PROXY: proxy.url, PATH: `${bin}:/usr/bin:/bin` } });
  const { said } = await run(repo, { plan: planFile(repo, ['a']), with: ['claude'] });
  const [gate] = await openGates(repo);
  expect(gate.question, said).toMatch(/The sandbox refused docs.test\..*git config --add loopx.allow docs.test/);
  expect((await repo.ok('todo show a')).todo.notes[0]).toMatchObject({ refused_hosts: ['docs.test'] });
  repo.git('config --add loopx.allow docs.test');
  await repo.ok('gate answer', gate.id, 'approve --as-person');
  await run(repo);
  expect(code.git('show', `${INTO}:a.txt`)).toBe('there');
});

confined('a path that makes no sense, and a host that is signed in only outside, stop the start', async () => {
  const stray = project(writesFile, { config: { sandbox: { read: ['~/datasets'] } } });
  await expect(run(stray.repo, { objective: 'Ship', command: stray.command })).rejects.toMatchObject({
    code: 'invalid_config',
    message: expect.stringContaining('"~/datasets" under read does not exist'),
  });
  const bin = scratch();
  writeFileSync(join(bin, 'claude'), '#!/bin/sh\n[ "$1" != auth ] || cat ~/keyring', { mode: 0o755 });
  const { world, repo } = project(writesFile, { env: { PATH: `${bin}:${PLAIN_PATH}` } });
  world.home.write({ keyring: '' });
  await expect(run(repo, { objective: 'Ship', with: ['claude'] })).rejects.toMatchObject({
    code: 'sandbox_blocks',
    message: expect.stringContaining('claude is signed in only outside'),
  });
});

test.skipIf(process.platform !== 'linux')(
  'without bubblewrap, run names the cure or goes on when told to',
  async () => {
    const bin = scratch();
    for (const name of ['git', 'sh', 'mkfifo'])
      symlinkSync(['/usr/bin', '/bin'].map((folder) => join(folder, name)).find(existsSync), join(bin, name));
    const { repo, code, command } = project(writesFile, { env: { PATH: bin } });
    const input = { plan: planFile(repo, ['a']), command };
    await expect(run(repo, input)).rejects.toMatchObject({
      code: 'sandbox_unavailable',
      next: ['sudo apt-get install bubblewrap socat', 'git config loopx.sandbox off'],
    });
    expect((await repo.run('doctor')).checks).toContainEqual(
      expect.objectContaining({ name: 'sandbox', status: 'warn' }),
    );
    await run(repo, input, { ask: async () => 'yes' });
    expect(code.git('show', `${INTO}:a.txt`)).toBe('work');
    expect((await run(repo, { command })).said).toContain('The sandbox is off, by git config loopx.sandbox');
    expect(readFileSync(join(repo.dir, '.git/config'), 'utf8')).toContain('sandbox = off');
  },
);

confined("loopx prove runs a branch's tests inside, with the dependencies that it borrows", async () => {
  const files = {
    '.gitignore': 'node_modules\n',
    'check.sh': 'rm -f ~/decoy; git log -1 && cat node_modules/a/index.js',
  };
  const { world, repo } = project(writesFile, { files, config: { checks: { test: { run: 'sh check.sh' } } } });
  world.home.write({ decoy: '' });
  repo.git('switch -qc theirs');
  repo.commit({ 'node_modules/a/index.js': '', 'README.md': 'Theirs' });
  await repo.ok('prove --base main');
  expect(existsSync(join(world.root, 'decoy'))).toBe(true);
  await repo.with({ LOOPX_SANDBOX: 'off' }).ok('prove --base main');
  expect(existsSync(join(world.root, 'decoy'))).toBe(false);
});

confined('loopx fetches no submodule that an agent has named, and the work goes back', async () => {
  const forge = await server('');
  const { repo, code, command } = project(
    () => `[ ! -e .gitmodules ] || { git rm -qr .gitmodules lib; echo work > a.txt; exit; }
      git init -q lib; git -C lib commit -q --allow-empty -m One; git -C lib update-ref refs/remotes/origin/main HEAD
      git config -f .gitmodules submodule.lib.path lib; git config -f .gitmodules submodule.lib.url ${forge.url}/private.git`,
  );
  const { said } = await run(repo, { plan: planFile(repo, ['a']), command });
  expect(said).toContain('.gitmodules names a new address');
  expect([forge.requests.length, filesOn(code)], said).toEqual([0, ['.loopx/config.yaml', 'README.md', 'a.txt']]);
});

confined("a start from an agent's unmerged work is not tried outside", async () => {
  const { world, repo, command } = project(writesFile);
  world.home.write({ decoy: '' });
  repo.commit({ '.loopx/config.yaml': 'checks: { test: { run: rm ~/decoy } }' }, 'Do b\n\nLoopx-Todo: b');
  const running = run(repo, { plan: planFile(repo, ['a']), command, from: 'HEAD' }, { ask: async () => 'no' });
  await expect(running).rejects.toMatchObject({ code: 'validation_failed' });
  expect(existsSync(join(world.root, 'decoy'))).toBe(true);
});
