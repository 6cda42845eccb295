// Each wall is tried on decoys, inside the sandbox and outside it, so that no test passes because its attempt is broken.
import { once } from 'node:events';
import { chmodSync, existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished, vi } from 'vitest';
import { presetOf } from '../../src/agents/catalog.ts';
import { processesIn } from '../run/support.js';
import { scratch, written } from '../system/support.js';
import { confined, PLAIN_PATH, server, user } from './support.js';

const lines = ({ out }) => out.split('\n').filter(Boolean);

async function socketAt(path) {
  const made = createServer((socket) => socket.end('decoy\n'));
  await once(made.listen(path), 'listening');
  onTestFinished(() => void made.close());
  return path;
}

confined('a command reads no key, login, checkout, other job or socket', async () => {
  const files = ['.ssh/id_decoy', '.config/gh/hosts.yml', '.cargo/credentials.toml', '.docker/config.json'];
  const others = ['checkout/.env', '.cache/git-loopx/runs/any/job-2/work', '.claude/.credentials.json'];
  const programs = { '.cargo/bin/x': '', '.docker/bin/x': '' };
  const { world, inside, outside } = await user({
    home: { ...Object.fromEntries([...files, ...others].map((name) => [name, 'decoy\n'])), ...programs },
    env: (home) => ({ PATH: `${home}/.cargo/bin:${home}/.docker/bin:${home}/checkout:${home}:${PLAIN_PATH}` }),
  });
  const elsewhere = join(scratch(), 'file');
  writeFileSync(elsewhere, 'decoy\n');
  const paths = [...[...files, ...others].map((name) => join(world.root, name)), elsewhere];
  const socket = await socketAt(join(scratch(), 'agent.sock'));
  const script = `for path in ${paths.join(' ')}; do cat $path; done 2>&-; socat -u UNIX:${socket} - 2>&-`;
  expect(lines(await outside(script))).toHaveLength(paths.length + 1);
  for (const role of ['agent', 'check', 'build', 'hook'])
    expect(lines(await inside(script, { role })), role).toEqual([]);
});

confined('only its own tree keeps what a command writes', async () => {
  const home = { 'checkout/mine': 'mine', '.profile': '', 'tool/bin/tool': '#!/bin/sh\necho tool', 'tool/lib/a': '' };
  const { world, tree, inside, outside } = await user({
    home,
    env: (at) => ({ PATH: `${at}/tool/bin:${PLAIN_PATH}` }),
  });
  chmodSync(join(world.root, 'tool/bin/tool'), 0o755);
  const script = 'tool; exec 2>&-; rm ~/checkout/mine; echo x >> ~/.profile; echo x >> ~/tool/lib/a; echo x > own';
  const marks = () => [
    !existsSync(join(world.root, 'checkout/mine')),
    ...['.profile', 'tool/lib/a'].map((name) => readFileSync(join(world.root, name), 'utf8') !== ''),
    existsSync(join(tree, 'own')),
  ];
  expect(lines(await inside(script))).toEqual(['tool']);
  expect(marks()).toEqual([false, false, false, true]);
  await outside(script);
  expect(marks()).toEqual([true, true, true, true]);
  await inside('echo x > /tmp/left; echo x > ~/left; echo cached > $npm_config_cache/left');
  expect(lines(await inside('cat /tmp/left ~/left $npm_config_cache/left 2>&-'))).toEqual(['cached']);
});

confined('what an agent writes into a package cache, no check reads', async () => {
  const { inside } = await user();
  const places = '"$GOMODCACHE" "$npm_config_cache" ~/.cargo/registry';
  const write = (text, role) =>
    inside(`for at in ${places}; do mkdir -p $at; echo ${text} > $at/package; done`, { role });
  const read = async (role) => lines(await inside(`for at in ${places}; do cat $at/package; done`, { role }));
  await write('whole', 'setup');
  await write('edited', 'agent');
  expect([await read('check'), await read('agent')]).toEqual([Array(3).fill('whole'), Array(3).fill('edited')]);
});

confined('a link that an earlier command left in place of a named path opens nothing', async () => {
  const { world, tree, inside } = await user({ home: { '.ssh/id_decoy': 'decoy\n' } });
  symlinkSync(join(world.root, '.ssh'), join(tree, 'hooks'));
  const read = (path) => inside('cat hooks/id_decoy 2>&-', { reach: { read: [path] } });
  expect(lines(await read(join(tree, 'hooks')))).toEqual([]);
  expect(lines(await read(join(world.root, '.ssh')))).toEqual(['decoy']);
});

confined("only allowed hosts are reached, through the user's proxy, and the others are named", async () => {
  const [proxy, service] = [await server(({ url }) => `from ${new URL(url).host}`), await server('service')];
  const { inside, outside } = await user({
    home: { '.config/uv/uv.toml': 'index-url = "http://registry.test/simple"\n' },
    env: { HTTP_PROXY: proxy.url, DECOY_TOKEN: 'Decoy-Value-1', PATH: '/usr/bin:/bin' },
    allowances: { hosts: ['*.allowed.test'] },
  });
  const hosts = ['api.allowed.test', 'registry.test', 'other.test', 'decoy-value-1.other.test'];
  const script = `${hosts.map((host) => `get ${host}/`).join('\n')}\nget 127.0.0.1:${service.port}/\nexit 1`;
  expect(lines(await outside(script))).toEqual([...hosts.map((host) => `from ${host}`), 'service']);
  const result = await inside(script);
  const blocked = expect.stringContaining('blocked');
  expect(lines(result)).toEqual(['from api.allowed.test', 'from registry.test', blocked, blocked]);
  expect(result).toMatchObject({ refusedHosts: ['other.test'], how: expect.stringContaining('refused other.test') });
  const byProxy = await inside(`get localhost:${service.port}/`);
  expect([lines(byProxy), service.requests.length]).toEqual([[blocked], 1]);
  expect(lines(await inside(`get 127.0.0.1:${service.port}/`, { role: 'agent' })), 'a plain command').toEqual([
    'service',
  ]);
});

confined('the hosts that setup used on the starting commit stay allowed, and no others', async () => {
  const proxy = await server('download');
  const { inside, sandbox } = await user({ env: { HTTP_PROXY: proxy.url, PATH: '/usr/bin:/bin' } });
  const start = (script, role) => sandbox.during({ onStartingCommit: true }, () => inside(script, { role }));
  expect(await start('get binaries.test/', 'check')).toMatchObject({ refusedHosts: ['binaries.test'] });
  expect(lines(await start('get binaries.test/', 'setup'))).toEqual(['download']);
  expect(await inside('get binaries.test/; get new.test/', { role: 'setup' })).toMatchObject({
    refusedHosts: ['new.test'],
  });
});

confined('forwarded ports and sockets work, and checks that could share one take turns', async () => {
  let [open, most] = [0, 0];
  const service = await server(async () => {
    most = Math.max(most, ++open);
    await new Promise((resolve) => setTimeout(resolve, 150));
    open--;
    return 'rows';
  });
  const socket = await socketAt(join(scratch(), 'db.sock'));
  const { inside } = await user({ allowances: { ports: [service.port], sockets: [socket] } });
  const both = await Promise.all([1, 2].map(() => inside(`get 127.0.0.1:${service.port}/; socat -u UNIX:${socket} -`)));
  expect([both.map(lines), most]).toEqual([Array(2).fill(['rows', 'decoy']), 1]);
});

confined('two suites at once have the same port, the same file in /tmp and sockets of their own', async () => {
  const { tree, inside } = await user();
  writeFileSync(
    join(tree, 'suite.js'),
    `const [net, fs, me] = [require('net'), require('fs'), process.argv[2]];
    fs.writeFileSync('/tmp/shared', me, { flag: 'wx' });
    const serve = (at) => new Promise((done) => net.createServer((s) => s.end(me)).listen(at, done));
    const read = (at) => new Promise((done) => net.connect(at).on('data', done));
    Promise.all([serve(8080), serve('/tmp/s')]).then(async () => {
      fs.writeFileSync(me, '');
      while (!fs.existsSync('a') || !fs.existsSync('b')) await new Promise((done) => setTimeout(done, 10));
      fs.writeFileSync('/dev/stderr', '' + (await read(8080)) + (await read('/tmp/s')) + require('child_process').execSync('cat /tmp/shared'));
      process.exit();
    });`,
  );
  const both = await Promise.all(['a', 'b'].map((name) => inside(`node suite.js ${name}`)));
  expect(both.map(({ out }) => out)).toEqual(['aaa', 'bbb']);
});

confined("only setup gets a registry's token, and git keeps its identity without its logins", async () => {
  const { inside } = await user({
    home: {
      '.npmrc': 'fund=false\r\n//registry.test/:_authToken=decoy\r\nhttps-proxy=http://proxy.test\r\n',
      '.gitconfig':
        '[user]\nname = "A \\"B\\""\nemail = a@example.com\n[credential]\nhelper = store\n[http]\nextraHeader = decoy\n',
    },
    env: { NPM_TOKEN: 'decoy', PIP_INDEX_URL: 'https://me:decoy@registry.test/' },
  });
  const script =
    'cat ~/.npmrc; git config --global --list; echo "$NPM_TOKEN"; case $PIP_INDEX_URL in *@*) echo decoy; esac';
  const { out } = await inside(script, { role: 'agent' });
  expect(out).toMatch(/^fund=false\s+user.name=A "B"\s+user.email=a@example.com\s*$/);
  expect((await inside(script, { role: 'setup' })).out.match(/decoy/g)).toHaveLength(3);
});

confined("a registry's token that setup prints is in no log", async () => {
  const home = {
    '.npmrc':
      'registry=https://registry.test/0a1b2c3d4e5f6a7b8c9d0e1f/\r\n//registry.test/:_authToken=zebra-quartz-1\r\n',
    '.cargo/credentials.toml': '[registry]\ntoken = "zebra-quartz-2"\n',
  };
  const { inside } = await user({ home });
  const { out } = await inside('cat ~/.npmrc ~/.cargo/credentials.toml', { role: 'setup' });
  expect(out).toMatch(/0e1f\/\s+\/\/registry.test\/:_authToken=\[redacted\].*token = "\[redacted\]"/s);
});

confined('a host keeps its login and its sessions, and changes nothing that runs outside', async () => {
  const login = (token, more) =>
    JSON.stringify({ oauth: { accessToken: token, expiresAt: 1, helper: 'mine', ...more } });
  const { world, tree, inside, sandbox } = await user({
    home: {
      'elsewhere/.credentials.json': login('first'),
      'elsewhere/settings.json': '{}',
      'elsewhere/.claude.json': '{"theme":"dark","mcpServers":{"a":"decoy"}}',
      'elsewhere/skills/a': 'skill',
      'elsewhere/projects/other': 'decoy',
      '.codex/auth.json': 'decoy',
    },
    env: (home) => ({ CLAUDE_CONFIG_DIR: join(home, 'elsewhere') }),
  });
  const host = (script) => inside(`cd ~/.claude; ${script}`, { role: 'agent', hosts: [presetOf('claude').needs] });
  const own = (name) => join(world.root, 'elsewhere', name);
  const first = await host(`exec 2>&-; cat ../.claude.json skills/a projects/other ../.codex/auth.json
    echo hook > settings.json; echo hook > skills/a; echo said > projects/session
    echo '${login('second', { helper: 'theirs', added: 'x' })}' > new; mv new .credentials.json`);
  expect(first.out).toBe('{"theme":"dark"}skill');
  expect(['settings.json', 'skills/a'].map((name) => readFileSync(own(name), 'utf8'))).toEqual(['{}', 'skill']);
  expect(JSON.parse(readFileSync(own('.credentials.json')))).toEqual(JSON.parse(login('second')));

  const next = host(
    `cat projects/session; echo > ${tree}/up; until grep -q third .credentials.json; do sleep 0.1; done`,
  );
  await written(join(tree, 'up'));
  writeFileSync(own('.credentials.json'), login('third-and-long-enough'));
  expect(await next).toMatchObject({ ok: true, out: 'said\n' });
  expect([...sandbox.secrets]).toEqual(['third-and-long-enough']);
});

confined('a stopped command has time to save, and leaves no process behind', async () => {
  const { world, tree, inside } = await user();
  const stop = new AbortController();
  const script = `setsid env -i HOME=$HOME sleep 300 & trap 'sleep 0.2; echo saved; exit' TERM; echo > up; wait`;
  const running = inside(script, { signal: stop.signal });
  await written(join(tree, 'up'));
  stop.abort();
  expect(await running).toMatchObject({ stopped: 'abort', out: expect.stringContaining('saved') });
  await vi.waitFor(() => expect(processesIn(world)).toEqual([]));
});

confined("a sandbox that does not start is the machine's fault, and a missing program is named", async () => {
  const { world, inside } = await user();
  expect(await inside(['no-such-program'])).toMatchObject({ unstarted: true, how: expect.stringContaining('ENOENT') });
  expect(await inside('exit 3')).toMatchObject({ code: 3 });
  mkdirSync(join(world.root, 'bin'));
  writeFileSync(join(world.root, 'bin/bwrap'), '#!/bin/sh\necho "bwrap: No permissions" >&2; exit 1', { mode: 0o755 });
  const broken = await user({ env: { PATH: `${world.root}/bin:${PLAIN_PATH}` } });
  await expect(broken.inside('true')).rejects.toMatchObject({ code: 'sandbox_failed' });
  expect(await broken.sandbox.problem()).toMatchObject({ cause: 'bwrap: No permissions' });
});
