import { readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { expect, test } from 'vitest';
import { Launcher } from '../../src/exec/launcher.ts';
import { ROLES } from '../../src/exec/roles.ts';
import { settingsIn, withGitSettings } from '../../src/git/settings.ts';
import { scratch } from './support.js';

const USER = { EDITOR: 'ed', GH_TOKEN: 'forge-access-1', MODEL_API_KEY: 'model-access-1', MODEL_LOGIN: 'login' };
const withholding = (env = USER, more = {}) => new Launcher({ env, withhold: { modelKeys: ['MODEL_LOGIN'] }, ...more });

test('the role decides what is withheld, and only where the policy withholds', () => {
  const names = (role) => Object.keys(withholding().environment({ role })).filter((name) => name in USER);
  expect(Object.fromEntries(Object.keys(ROLES).map((role) => [role, names(role)]))).toEqual({
    agent: ['EDITOR'],
    check: ['EDITOR'],
    setup: ['EDITOR'],
    build: ['EDITOR'],
    hook: ['EDITOR'],
    notifier: Object.keys(USER),
    committed_notifier: Object.keys(USER),
    step: Object.keys(USER),
  });
  for (const role of Object.keys(ROLES)) expect(new Launcher({ env: USER }).environment({ role })).toEqual(USER);
});

test('a variable is also withheld for a login in its value, unless that is for a proxy or for this machine', () => {
  const at = (host) => `x://app:decoy-password@${host}/app`;
  const user = { DATABASE_URL: at('db.test'), TEST_DATABASE_URL: at('localhost:5432'), HTTPS_PROXY: at('proxy.test') };
  for (const role of ['agent', 'check'])
    expect(Object.keys(withholding(user).environment({ role })).filter((name) => name in user)).toEqual([
      'TEST_DATABASE_URL',
      'HTTPS_PROXY',
    ]);
});

test('a launch keeps what the config names, adds its own, and gets no git setting that reaches a remote', () => {
  const user = withGitSettings({ ...USER, PATH: 'usual' }, [['http.extraheader', 'Authorization: x']]);
  const env = withholding(user).environment({
    role: 'check',
    keep: ['GH_TOKEN'],
    defaults: { EDITOR: 'vi', PAGER: 'cat' },
    variables: { LOOPX_TURN_ID: 't' },
    gitSettings: [
      ['credential.helper', 'store'],
      ['user.name', 'loopx'],
    ],
    firstOnPath: 'first',
  });
  expect(env).toMatchObject({ EDITOR: 'ed', PAGER: 'cat', GH_TOKEN: USER.GH_TOKEN, LOOPX_TURN_ID: 't' });
  expect([env.PATH, settingsIn(env)]).toEqual([
    `first${delimiter}usual`,
    [
      ['user.name', 'loopx'],
      ['credential.helper', ''],
    ],
  ]);
});

test.skipIf(process.platform === 'win32')(
  "a withheld secret is still masked in the log, and the role decides on the caller's sandbox",
  async () => {
    const launcher = withholding({ ...USER, PATH: process.env.PATH }, { callersSandbox: ['env', 'WHERE=inside'] });
    const printed = async (role) => {
      const cwd = scratch();
      const log = join(cwd, 'log');
      await launcher.run({ role, run: 'echo "$WHERE:$GH_TOKEN:forge-access-1"', cwd, log, timeoutMs: 60_000 });
      return readFileSync(log, 'utf8');
    };
    expect(await printed('check')).toBe('inside::[redacted]\n');
    expect(await printed('committed_notifier')).toBe(':[redacted]:[redacted]\n');
  },
);
