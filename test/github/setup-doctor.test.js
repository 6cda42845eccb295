import { expect, it } from 'vitest';
import { githubChecks } from '../../src/forge/github/setup/doctor.ts';
import { soakTest } from '../support/soak.js';
import { scene } from './scene.js';
import { actionsOf } from './stand-in/actions.ts';

/** `faults` gives each check that is not fine, with its first cure. It leaves out that an admin's token can answer Gates. */
async function examined(...args) {
  const made = await scene(...args);
  const faults = async (login, permissions) => {
    const checks = await githubChecks(await made.repo.with(made.github.env(login, permissions)).session());
    const shown = checks.filter(
      ({ name, status }) => status !== 'ok' && !(name === 'github login' && login === 'owner'),
    );
    return shown.map(({ name, status, message, next }) => `${status} ${name.slice(7)}: ${message} -> ${next[0]}`);
  };
  return { ...made, faults, actions: actionsOf(made.github) };
}

const like = (...patterns) => patterns.map((pattern) => expect.stringMatching(pattern));

it('names a token that will get in the way', async () => {
  const { repo, github, faults } = await examined();
  expect(await faults('writer')).toEqual([]);
  expect(await faults('maintainer')).toEqual(like(/^warn login: .* -> gh auth login/));
  expect(await faults('triager')).toEqual(like(/^fail token: triager cannot write/));
  const fineGrained = ['issues=write', 'pull_requests=write', 'statuses=read', 'actions=read'];
  expect(await faults('writer', fineGrained)).toEqual(like(/^warn token: .*cannot read checks/));
  expect(await faults('writer', ['issues=write', 'actions=read'])).toEqual(
    like(/^fail token: .*pull requests, commit statuses/),
  );
  const expired = await repo.with({ ...github.env(), GITHUB_TOKEN: 'expired' }).session();
  expect(await githubChecks(expired)).toMatchObject([
    { name: 'github token', status: 'fail', next: ['gh auth login'] },
  ]);
});

it('names a workflow that is off, failing, out of date or from the last release', async () => {
  const { repo, github, faults } = await examined();
  repo.write({ '.github/workflows/new.yml': 'name: New\non: push\n' });
  github.workflows['loopx-schedule.yml'] = 'disabled_inactivity';
  for (const result of ['startup_failure', 'skipped']) github.run('a'.repeat(40), 'loopx', result);
  expect(await faults('writer')).toEqual(
    like(
      /ended with startup_failure\. -> gh run view \d+/,
      /end of New .* -> loopx github setup/,
      /^warn .* -> gh workflow enable loopx-schedule.yml/,
    ),
  );
  github.workflowRuns.length = 0;
  repo.push({ '.github/workflows/loopx.yml': '# Written by `loopx github setup`.\non:\n  pull_request_target:\n' });
  expect(await faults('writer')).toEqual(like(/^warn workflow: .*older release.* -> loopx github setup/));
  repo.push({ '.github/workflows/loopx.yml': null });
  github.roles.maintainer = 'write';
  expect(await faults('writer')).toEqual(like(/^fail workflow: .* is not on main/, /^warn notify: .* --notify LOGIN/));
});

it('names rulesets and Actions policies, and passes over those that do no harm', async () => {
  const { actions, faults } = await examined();
  const rule = (branches, type, ruleset_id, parameters) =>
    actions.rules.push({ branches, rule: { type, ruleset_id, ruleset_source: 'example', parameters } });
  const policy = (id, fields) =>
    actions.policies.push({ id, name: `P${id}`, source: 'example', enforcement: 'active', ...fields });
  const onlyPush = [{ type: 'restrict_action_events', parameters: { allowed_events: ['push'] } }];
  rule(/^loopx\/state$/, 'non_fast_forward', 1);
  rule(/^main$/, 'pull_request', 2);
  policy(1, { rules: onlyPush, enforcement: 'evaluate' });
  policy(2, {
    rules: onlyPush,
    conditions: { workflow_path: { include: ['~ALL'], exclude: ['.github/workflows/loopx*.yml'] } },
  });
  expect(await faults('owner')).toEqual([]);

  rule(/^loopx\/state$/, 'required_signatures', 3);
  rule(/^main$/, 'required_status_checks', 4, { required_status_checks: [{ context: 'loopx-sync' }] });
  policy(3, { rules: [...onlyPush, { type: 'restrict_actions_actors' }] });
  actions.general = { enabled: true, allowed_actions: 'selected', sha_pinning_required: true };
  expect(await faults('owner')).toEqual(
    like(
      /^fail rules: Ruleset 3 .*the state \(required_signatures\).* -> gh ruleset view 3/,
      /^warn rules: Ruleset 4 requires the check loopx-sync/,
      /^fail policy: GitHub's own actions are not allowed/,
      /^fail policy: .*pinned to a commit/,
      /^fail policy: .*"P3".* no run start on issue_comment, issues, pull_request, .*schedule/,
      /^warn policy: .*"P3".* limits who/,
    ),
  );
});

soakTest('names what agent jobs lack', async () => {
  const { world, repo, actions, faults } = await examined();
  await repo.ok('github setup --with claude --uses', ['']);
  repo.push({});
  world.remote.git('update-ref -d', world.remote.git('for-each-ref --format=%(refname) refs/loopx/programs'));
  expect(await faults('owner')).toEqual(
    like(
      /^fail workflow: .*refs\/loopx\/programs.* -> loopx github setup/,
      /^fail pull requests: .*organization.*409.*--app.* -> gh api -X PUT/,
      /^warn secrets: No secret holds the key for claude.* -> gh secret set ANTHROPIC_API_KEY/,
    ),
  );
  await repo.ok('github setup');
  Object.assign(actions, { mayOpenPulls: true, secrets: ['CLAUDE_CODE_OAUTH_TOKEN'] });
  expect(await faults('owner')).toEqual([]);
  expect(await faults('writer')).toEqual(
    like(/^warn pull requests: Only an admin/, /^warn secrets: This token cannot see/),
  );

  repo.write({ '.github/workflows/ci.yml': 'name: CI\non: push\n' });
  expect((await repo.ok('github setup')).warnings).toContainEqual(expect.stringMatching(/^CI runs only on a push/));
  expect(await faults('owner')).toEqual(like(/^warn ci: CI runs only on a push.* -> loopx github setup --app/));
});
