// What a check's report adds to a failure, and the config key `report`.
import { expect, test } from 'vitest';
import { project } from '../support/world.js';
import { planOf } from './support.js';

const withCheck = async (check, files) => {
  const config = `checks:\n  test: ${JSON.stringify(check)}\n`;
  const made = await project({ plan: planOf([{ id: 'a' }]), files: { '.loopx/config.yaml': config, ...files } });
  return { ...made, one: await made.repo.lane('one') };
};

test('the next packet names the failing test and its message, without a secret', async () => {
  const failing = `const { describe, it } = require('node:test');
describe('login', () => it('refuses a stranger', () => { throw new Error('let in with ' + process.env.DB_PASSWORD); }));`;
  const { one } = await withCheck({ run: 'node --test --test-reporter=dot >/dev/null' }, { 'a.test.cjs': failing });
  const { error } = await one.with({ DB_PASSWORD: 'h0rse-battery-staple' }).turn({ work: 'done' });
  expect(error.code).toBe('validation_failed');
  expect((await one.ok('turn start')).packet).toContain(
    'Failed: a.test.cjs:2 > login > refuses a stranger: Error: let in with [redacted]',
  );
});

test('`report` names JUnit files, is pinned, and stays inside the work tree', async () => {
  const check = { run: 'cp given out.xml; exit 1', report: 'out.xml' };
  const given = '<testsuite name="Sums"><testcase name="adds"><failure message="not four"/></testcase></testsuite>';
  const { one } = await withCheck(check, { given, '.gitignore': 'out.xml\n' });
  await one.turn({ work: 'done' });
  expect((await one.ok('turn start')).packet).toContain('Failed: Sums > adds: not four');

  const finishWith = (report) => {
    one.write({ '.loopx/config.yaml': JSON.stringify({ checks: { test: { ...check, report } } }) });
    return one.run('turn finish --summary Done --done');
  };
  expect((await finishWith('other.xml')).error.code).toBe('check_changed');
  expect((await finishWith('../out.xml')).error.message).toContain('report must name files in the work tree');
});

test('the Gate of work that keeps failing names the test', async () => {
  const given = '<testsuite><testcase name="adds"><failure message="not four"/></testcase></testsuite>';
  const { one, repo } = await withCheck({ run: 'cp given out.xml; exit 1', report: 'out.xml' }, { given });
  for (let turn = 0, current = 'a'; turn < 12; turn++) {
    const { should_run, mode } = await one.run('turn start');
    if (!should_run) break;
    if (mode === 'autonomous_replan') {
      await one.ok(`todo add Again --id t${turn}`);
      await one.ok(`todo supersede ${current} --by t${turn}`);
      current = `t${turn}`;
    }
    await one.run('turn finish --summary Tried', mode === 'autonomous_replan' ? '' : '--done');
  }
  expect((await repo.ok('gate list')).gates).toMatchObject([
    { question: expect.stringContaining('Failed: adds: not four') },
  ]);
});
