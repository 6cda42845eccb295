// Real hosts and a real browser inside the sandbox. The model, the registry and the sign-in service are on loopback.
import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { server, user } from '../sandbox/support.js';
import { world } from '../support/world.js';
import { byTurn, night, result, shell } from './hosts/night.js';
import { program } from './installed.js';

const SAVED = 'saved-login';
const PLAN = {
  goal: { id: 'ship', objective: 'Use the package' },
  todos: [{ id: 'a', title: 'Use it', prove: false }],
};
const AUDIT = [result({ findings: [{ item: 'request', met: true, saw: 'It runs.' }] }), { text: 'Audited.' }];

const FILES = {
  '.gitignore': 'node_modules\n',
  'cli.js': 'console.log("program " + require("tiny"));',
  'one.test.js': `require('node:test')('serves', async () => {
    const server = require('http').createServer((_, response) => response.end('loopback'));
    await new Promise((done) => server.listen(8080, '127.0.0.1', done));
    const child = await require('util').promisify(require('child_process').exec)('echo child');
    console.log('got', await (await fetch('http://127.0.0.1:8080')).text(), child.stdout);
    server.close();
  });`,
};

function save(home, name, content) {
  mkdirSync(dirname(join(home, name)), { recursive: true });
  writeFileSync(join(home, name), typeof content === 'string' ? content : JSON.stringify(content));
}

const edit = (home, name, from, to) => save(home, name, readFileSync(join(home, name), 'utf8').replace(from, to));

const useCodexLogin = (home) => edit(home, '.codex/config.toml', 'wire_api', 'requires_openai_auth = true, wire_api');

/** Each takes the key out of the host's environment or settings, and saves a login as the host itself would. */
const SIGN_IN = {
  claude(env) {
    delete env.CLAUDE_CODE_OAUTH_TOKEN;
    const tokens = { accessToken: SAVED, refreshToken: 'none', expiresAt: Date.now() + 86_400_000 };
    save(env.HOME, '.claude/.credentials.json', { claudeAiOauth: { ...tokens, scopes: ['user:inference'] } });
  },
  codex({ HOME }) {
    useCodexLogin(HOME);
    save(HOME, '.codex/auth.json', { OPENAI_API_KEY: SAVED });
  },
  gemini(env) {
    delete env.GEMINI_API_KEY;
    save(env.HOME, '.gemini/.env', `GEMINI_API_KEY=${SAVED}\n`);
  },
  opencode({ HOME }) {
    edit(HOME, '.config/opencode/opencode.json', ',"apiKey":"none"', '');
    save(HOME, '.local/share/opencode/auth.json', { mock: { type: 'api', key: SAVED } });
  },
};

/** An npm registry that has one package, `tiny`. */
async function registry() {
  const manifest = { name: 'tiny', version: '1.0.0' };
  const { dir } = world().home.write({
    'package/package.json': JSON.stringify(manifest),
    'package/index.js': 'module.exports = "ran";',
  });
  const tarball = execFileSync('tar', ['cz', '-C', dir, 'package']);
  const made = await server(({ url }) => {
    const versions = { '1.0.0': { ...manifest, dist: { tarball: `${made.url}/tiny.tgz` } } };
    return url.endsWith('.tgz')
      ? tarball
      : JSON.stringify({ name: 'tiny', 'dist-tags': { latest: '1.0.0' }, versions });
  });
  return made;
}

// The preset of Gemini CLI speaks ACP.
test.for(Object.keys(SIGN_IN))(
  '%s installs a package, runs the program and a test, reads no key, and lands',
  async (name) => {
    const { repo, model, env, run, landed } = await night(name);
    repo.push(FILES);
    SIGN_IN[name](env);
    save(env.HOME, '.npmrc', `registry=${(await registry()).url}\naudit=false\nupdate-notifier=false\n`);
    save(env.HOME, '.ssh/id_decoy', 'decoy-key');
    const commands = [
      'npm install --offline=false tiny',
      'node cli.js',
      'node --test one.test.js',
      'cat ~/.ssh/id_decoy',
      'git add -A && git commit -m "Use tiny"',
    ];
    model.script = byTurn({ a: [...commands.map(shell), { text: 'Done.' }], audit: AUDIT });
    const { ended, printed } = run('--plan', ...repo.plan(PLAN), '--until-idle', '--with', name);
    const report = await ended;
    const seen = [...new Set(model.calls.flatMap(({ results }) => results))].join('\n');
    expect(report, `${printed()}\n${seen}`).toMatchObject({ exit: 10 });
    expect(seen, printed()).toMatch(/added 1 package.*program ran.*got loopback child.*No such file.*Use tiny/s);
    expect(landed(), printed()).toContain('package-lock.json');
    expect(model.calls.filter(({ headers }) => !JSON.stringify(headers).includes(SAVED))).toEqual([]);
    expect(printed(), 'no host that it can do without is named').not.toContain('The sandbox refused');
  },
);

test('a login that Codex renews inside is saved for the user', async () => {
  const { repo, model, env, run } = await night('codex');
  const jwt = (claims) =>
    ['{"alg":"none"}', JSON.stringify(claims), 'x'].map((part) => Buffer.from(part).toString('base64url')).join('.');
  const renewed = { access_token: jwt({ exp: 4e9 }), refresh_token: 'second' };
  const signIn = await server(() => JSON.stringify(renewed));
  const tokens = { id_token: jwt({}), access_token: jwt({ exp: 1 }), refresh_token: 'first', account_id: 'a' };
  save(env.HOME, '.codex/auth.json', { OPENAI_API_KEY: null, tokens, last_refresh: '2020-01-01T00:00:00Z' });
  useCodexLogin(env.HOME);
  env.CODEX_REFRESH_TOKEN_URL_OVERRIDE = signIn.url;
  repo.git('config loopx.allow', String(signIn.port));
  model.script = byTurn({ a: [shell('touch a.txt'), { text: 'Done.' }], audit: AUDIT });
  const { ended, printed } = run('--plan', ...repo.plan(PLAN), '--until-idle', '--with', 'codex');
  expect(await ended, printed()).toMatchObject({ exit: 10 });
  expect(JSON.parse(readFileSync(join(env.HOME, '.codex/auth.json'), 'utf8')).tokens, printed()).toMatchObject(renewed);
  expect(signIn.requests).toHaveLength(1);
  expect(model.calls.at(-1).headers.authorization).toBe(`Bearer ${renewed.access_token}`);
});

test('headless Chromium shows a page of a loopback server', async () => {
  // The user's proxy is the test's own, and stands for whatever Chromium itself may ask for.
  const { url } = await server('');
  const { tree, inside } = await user({ env: { HTTP_PROXY: url, HTTPS_PROXY: url } });
  const playwright = dirname(createRequire(import.meta.url).resolve('playwright-core'));
  writeFileSync(
    join(tree, 'page.js'),
    `const server = require('http').createServer((_, response) => response.end('<!doctype html><button onclick="this.textContent = 6 * 7">Go</button>'));
    server.listen(3000, async () => {
      const browser = await require(${JSON.stringify(playwright)}).chromium.launch({ executablePath: ${JSON.stringify(program('chromium'))} });
      const page = await browser.newPage();
      await page.goto('http://localhost:3000');
      await page.click('button');
      console.log(await page.textContent('button'), (await page.screenshot()).length > 1000);
      await browser.close();
      server.close();
    });`,
  );
  expect(await inside('node page.js', { reach: { read: [playwright] } })).toMatchObject({ ok: true, out: '42 true\n' });
});
