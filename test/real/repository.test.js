// Husky with commitlint, pre-commit, Git LFS and git-crypt, with agents, checks and hooks in the sandbox.
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { allBytes, messagesOn, PLAIN, read, sh, unlockedClone, useFilters } from '../commit/support.js';
import { CHECK, filesOn, fresh, INTO, landed, planFile, run } from '../run/support.js';
import { CACHE, program } from './installed.js';

/** A night with the sandbox on. The agent can keep no count of its turns there, so it goes by what it finds. */
function night(repo, steps, input) {
  const cases = Object.entries(steps).map(([todo, step]) => `${todo})\n${step}\n;;`);
  const script = `set -e; [ "$LOOPX_TURN_KIND" = todo ] || exit 0
case $LOOPX_TODO_ID in\n${cases.join('\n')}\nesac
printf 'outcome: done\\n' > "$LOOPX_RESULT_FILE"`;
  const todos = Object.keys(steps).map((id, n, ids) => ({ id, depends_on: ids.slice(0, n) }));
  const plan = planFile(repo, todos);
  return run(repo.with({ LOOPX_SANDBOX: undefined }), { plan, command: ['sh', '-c', script], ...input });
}

const RULES = `module.exports = { extends: ['@commitlint/config-conventional'], rules: { 'signed-off-by': [2, 'always', 'Signed-off-by:'] } };`;

test("every commit passes the project's commitlint, which husky runs", async () => {
  program('commitlint');
  const modules = join(CACHE, 'commitlint/node_modules');
  const setup = `cp -R ${modules} node_modules && node_modules/.bin/husky`;
  const { repo, code } = fresh({
    files: {
      '.gitignore': 'node_modules\n',
      'package.json': '{}',
      'commitlint.config.js': RULES,
      '.husky/commit-msg': 'npx --no -- commitlint --edit "$1"\n',
    },
  });
  sh(repo, setup);
  repo.write({ '.loopx/config.yaml': JSON.stringify({ sandbox: { read: [modules] } }) });
  const steps = {
    a: 'touch a.txt; git add -A; git commit -qm "Bad" && exit 1; git commit -qsm "feat: add a" -m "For @scope/package."',
    b: `touch b.txt; echo "${'A summary that is all on one long line. '.repeat(6)}" > "$LOOPX_SUMMARY_FILE"`,
  };
  const { turns } = await night(repo, steps, { test: CHECK, setup });

  const subjects = messagesOn(code, `main..${INTO}`).map((text) => text.split('\n')[0]);
  expect([subjects, turns]).toEqual([['chore: configure loopx', 'feat: add a', 'chore: do b'], 3]);
  sh(repo, `git fetch -q && node_modules/.bin/commitlint --from origin/main --to origin/${INTO}`);
});

test("pre-commit's hooks format the work and refuse it, with the programs in the user's store", async () => {
  const { world, repo: plain, code } = fresh({ config: {} });
  const repo = plain.with({ PATH: `${dirname(program('pre-commit'))}:${plain.env.PATH}` });
  const hooks = world.repo('hooks');
  const fixer = { id: 'tidy', name: 'tidy', language: 'script', entry: 'tidy', files: 'txt$' };
  hooks.write({ '.pre-commit-hooks.yaml': JSON.stringify([fixer]), tidy: '#!/bin/sh\nsed -i "s/ *$//" "$@"\n' });
  sh(hooks, 'chmod +x tidy');
  const scan = { id: 'scan', name: 'no passwords', language: 'pygrep', entry: 'hunter2', files: 'txt$' };
  const repos = [
    { repo: hooks.dir, rev: hooks.commit({}), hooks: [{ id: 'tidy' }] },
    { repo: 'local', hooks: [scan] },
  ];
  repo.push({ '.pre-commit-config.yaml': JSON.stringify({ repos }) });
  sh(repo, 'pre-commit install --install-hooks');
  const a = `if [ -e a.txt ]; then grep -q "no passwords" "$LOOPX_PACKET_FILE"; echo "fine  " > a.txt; else echo hunter2 > a.txt; fi`;
  const { said } = await night(plain, { a });

  expect(said).toContain('the pre-commit hook exited with 1');
  expect([landed(code), code.git(`cat-file -s ${INTO}:a.txt`)]).toEqual([['a'], '5']);
  expect(code.git('log --all --format=%H -Shunter2 -- a.txt')).toBe('');
});

test('an agent can use Git LFS and read encrypted files, and never gets the key', async () => {
  const { world, repo, code } = fresh({ config: {} });
  useFilters(repo);
  const a = `grep -q "${PLAIN}" vault/old.txt; [ ! -e ${repo.dir}/.git/git-crypt ]; [ ! -e .git/git-crypt ]
rm small.bin; git checkout -q small.bin; grep -qx small small.bin
git lfs track '*.wav'; seq 1000000 > new.wav; cp vault/old.txt vault/new.txt; git add -A; git commit -qm "Add a sound"`;
  await night(repo, { a });

  expect(filesOn(code)).toContain('new.wav');
  const result = unlockedClone(world, INTO);
  expect([read(result, 'new.wav').endsWith('\n1000000\n'), read(result, 'vault/new.txt')]).toEqual([
    true,
    `${PLAIN}\n`,
  ]);
  expect(allBytes(code)).not.toContain(PLAIN);
});
