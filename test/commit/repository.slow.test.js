// The user's filters, excludes, merge drivers, hooks and signing, with the real git-lfs, git-crypt and ssh-keygen.

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { DELIVERIES, WAYS } from '../engine/ways.js';
import {
  branches,
  CHECK,
  calls,
  filesOn,
  fresh,
  homeFile,
  INTO,
  landed,
  openGates,
  planFile,
  run,
  scripted,
  until,
} from '../run/support.js';
import { IS_SOAK, soakTest } from '../support/soak.js';
import { allBytes, lacking, messagesOn, PLAIN, read, sh, unlockedClone, useFilters, writeScripts } from './support.js';

const missing = lacking('git-lfs', 'git-crypt', 'ssh-keygen');
const DONE = 'result "outcome: done"';
const SIGNOFF = 'Signed-off-by: maintainer <maintainer@example.com>';
const CONVENTIONAL = `head -1 "$1" | grep -qE '^(feat|fix|chore): ' && grep -q '^Signed-off-by: ' "$1" || { echo "Not conventional"; exit 1; }`;
const start = ({ world, repo }, todos, steps, input) =>
  run(repo, { plan: planFile(repo, todos), command: scripted(world, steps), ...input });

describe.skipIf(missing.length)(
  `filters${missing.length ? ` (skipped: there is no ${missing.join(' or ')})` : ''}`,
  () => {
    const WORK = `grep -q "${PLAIN}" vault/old.txt && grep -q small small.bin || exit 1
git checkout -q HEAD -- vault; rm vault/old.txt; git checkout -q -- vault
echo "${PLAIN}, at noon" > vault/new.txt; seq 1000000 > small.bin; echo mine > notes.local
git add vault small.bin && git commit -qsm "feat: add the time"; ${DONE}`;
    const BRANCH = { landing: INTO, push: 'main', pull_request: 'loopx/work/ship/a' };

    const deliveries = IS_SOAK ? Object.keys(DELIVERIES) : ['landing', 'work_tree'];
    test.each(deliveries)('%s: work is stored as if the user had committed it', async (delivery) => {
      const { world, repo, code } = fresh({ config: {} });
      useFilters(repo);
      sh(repo, 'ssh-keygen -q -t ed25519 -N "" -f "$HOME/signing"');
      for (const setting of ['gpg.format ssh', `user.signingKey ${world.root}/signing`, 'commit.gpgSign true'])
        repo.git('config', setting);
      repo.write({ '.git/info/exclude': '*.local\n' });
      writeScripts(repo, { '.git/hooks/commit-msg': `${CONVENTIONAL}\necho "Judged: yes" >> "$1"` });
      await repo.ok('init');
      await repo.ok('goal apply', [planFile(repo, ['a'], { checks: ['test'], ...DELIVERIES[delivery].goal })]);
      const way = delivery === 'landing' ? 'run' : 'run-once';
      if (way !== 'run') await repo.ok('start-goal --goal-id ship --agent-id builder --host-surface shell');
      await WAYS[way]({ world, repo, command: scripted(world, { a: WORK }), turns: 1 });
      const { todo } = await repo.ok('todo show a');
      expect(todo.state, JSON.stringify(todo.notes)).toBe(DELIVERIES[delivery].finished);

      const branch = BRANCH[delivery];
      const result = branch ? unlockedClone(world, branch) : repo;
      expect([read(result, 'vault/old.txt'), read(result, 'vault/new.txt')]).toEqual([
        `${PLAIN}\n`,
        `${PLAIN}, at noon\n`,
      ]);
      expect(read(result, 'small.bin').endsWith('\n1000000\n')).toBe(true);
      expect(existsSync(join(result.dir, 'notes.local'))).toBe(false);
      expect(allBytes(code)).not.toContain(PLAIN);
      if (!branch) return;
      expect(code.git(`cat-file -s ${branch}:small.bin`)).toMatch(/^1\d\d$/);
      const commit = code.git('cat-file commit', branch);
      expect(commit).toMatch(/^gpgsig /m);
      expect(commit).toMatch(/\n\nfeat: add the time\n\nLoopx-Goal: ship\n.*^Signed-off-by: .*^Judged: yes$/ms);
    });

    soakTest(
      "the user's own publish command commits through their filters, and runs no hook outside the sandbox",
      async () => {
        const publish = { run: 'touch vault/*; git add -A && git commit -qm Publish && git push -q origin HEAD' };
        const { world, repo, code } = fresh({ config: { publish } });
        useFilters(repo);
        writeScripts(repo, { '.git/hooks/commit-msg': '[ ! -e later ] || sh later' });
        await repo.ok('init');
        await repo.ok('goal apply', [planFile(repo, ['a'], { checks: ['test'], done_when: 'pushed' })]);
        await repo.ok('start-goal --goal-id ship --agent-id builder --host-surface shell');
        const hook = `echo 'touch "$HOME/ran"' > later`;
        const a = `echo "${PLAIN}" > vault/new.txt; seq 1000 > new.bin; ${hook}; ${DONE}`;
        await WAYS['run-once']({ repo, command: scripted(world, { a }), turns: 1 });
        const result = unlockedClone(world, 'main');
        expect([read(result, 'vault/new.txt'), read(result, 'new.bin').slice(-5)]).toEqual([`${PLAIN}\n`, '1000\n']);
        expect([allBytes(code).includes(PLAIN), existsSync(join(world.root, 'ran'))]).toEqual([false, false]);
      },
    );

    test('a clone that lacks a filter or its key is refused before any agent is called', async () => {
      const { world, repo, code } = fresh({ config: {} });
      useFilters(repo);
      const refusalIn = (clone) => start({ world, repo: clone }, ['a']).catch((error) => error);
      expect(await refusalIn(world.clone())).toMatchObject({
        code: 'filter_unusable',
        next: ['git-crypt unlock', 'git config filter.git-crypt.required false'],
      });
      const unsigned = repo.with({ GIT_CONFIG_PARAMETERS: "'commit.gpgsign=true' 'gpg.program=false'" });
      expect(await refusalIn(unsigned)).toMatchObject({ code: 'signing_failed' });
      repo.write({ '.git/git-crypt/keys/default': null });
      expect((await refusalIn(repo)).message).toMatch(/"git-crypt" fails on your own vault\/old.txt/);
      expect([calls(world), branches(code)]).toEqual([[], ['main']]);
    });

    test('work that ends an encryption, hides a secret in Git LFS or belongs there goes back until it is mended', async () => {
      const made = fresh({ config: {} });
      useFilters(made.repo);
      made.repo.push({ 'vault/prod.env': 'SHOP_SECRET=zebra-quartz-8172\n' });
      const a = [
        `sed -i /vault/d .gitattributes; echo "${PLAIN}" > vault/new.txt`,
        `git checkout -q HEAD~ -- .gitattributes; { seq 1000000; cat vault/prod.env; } > big.bin`,
        `rm big.bin; ${DONE}`,
      ];
      const b = ['seq 1000000 > sound.wav', `git lfs track '*.wav'; ${DONE}`];
      const { said } = await start(made, ['a', { id: 'b', depends_on: ['a'] }], { a, b });
      expect(said).toMatch(
        /ends the encryption of vault\/new.txt.*big.bin gains text that seems to hold.*sound.wav \(6.6 MB/s,
      );
      expect([landed(made.code), allBytes(made.code).includes(PLAIN)], said).toEqual([['a', 'b'], false]);
      expect(read(unlockedClone(made.world, INTO), 'vault/new.txt')).toBe(`${PLAIN}\n`);
    });

    test('an encrypted file that is moved or copied goes back until its new place is encrypted too', async () => {
      const made = fresh({ config: {} });
      useFilters(made.repo);
      const a = [
        'mkdir docs; cp vault/old.txt copy.txt; mv vault/old.txt docs; echo later >> docs/old.txt',
        `rm copy.txt; echo 'docs/** filter=git-crypt' >> .gitattributes; ${DONE}`,
      ];
      const { said } = await start(made, ['a'], { a });
      expect(said).toContain('moved or copied to copy.txt, docs/old.txt');
      expect([landed(made.code), allBytes(made.code).includes(PLAIN)], said).toEqual([['a'], false]);
    });
  },
);

test('hooks judge every commit and every push of code, and work that they refuse is kept for the agent', async () => {
  const made = fresh();
  const { world, repo, code } = made;
  const other = world.clone();
  repo.git('config scan.word', ['forbidden']);
  writeScripts(repo, {
    '.git/hooks/commit-msg': CONVENTIONAL,
    '.git/hooks/pre-commit': `touch litter; ! git diff --cached | grep "^+.*$(git config scan.word)" || exit 1
if grep -qs messy b.txt; then echo tidy > b.txt; exit 1; fi`,
    '.git/hooks/pre-push': `read _ new ref old; echo "$1 $ref" >> "$HOME/pushed"; ! git grep -q unpushable "$new" || { echo "Not to be pushed"; exit 1; }`,
  });
  const a = [
    'echo kept > kept.txt; echo forbidden > a.txt',
    `echo fine > a.txt; git add a.txt; git commit -qnm "Did stuff"; ${DONE}`,
    `git commit -qs --allow-empty -m "feat: add a" -m "For @scope/package."; rm litter; ${DONE}`,
  ];
  const b = [
    `echo unpushable > b.txt; git add b.txt; git commit -qsm "fix: mend b"; rm litter; ${DONE}`,
    `echo messy > b.txt; cd ${other.dir}; touch later; git add later; git commit -qm Later; git push -q; ${DONE}`,
  ];
  const todos = ['a', { id: 'b', depends_on: ['a'] }, { id: 'c', depends_on: ['b'] }];
  const { said } = await start(made, todos, { a, b }, { test: CHECK });

  expect(said).toMatch(/pre-commit hook exited.*commit-msg hook exited.*pre-push hook exited/s);
  expect(['a-2', 'a-3', 'b-2'].map((turn) => homeFile(world, `packet-${turn}`))).toEqual(
    ['+forbidden', 'Not conventional', 'Not to be pushed'].map((text) => expect.stringContaining(text)),
  );
  const messages = messagesOn(code, `main..${INTO}`);
  expect(messages.map((text) => text.split('\n')[0]).sort()).toEqual([
    'chore: configure loopx',
    'chore: do c',
    `chore: merge main into ${INTO}`,
    'feat: add a',
    'fix: mend b',
  ]);
  for (const text of messages) expect(text.trimEnd().split('\n').at(-1)).toBe(SIGNOFF);
  expect(messages[1]).toContain('For @scope/package.');
  expect(filesOn(code)).toEqual(['.loopx/config.yaml', 'README.md', 'a.txt', 'b.txt', 'c.txt', 'kept.txt', 'later']);
  expect(code.git(`show ${INTO}:b.txt`)).toBe('tidy');
  expect(code.git('log --all --format=%H -G^(forbidden|unpushable)$ -- a.txt b.txt')).toBe('');
  expect(new Set(homeFile(world, 'pushed').trim().split('\n'))).toEqual(
    new Set(
      [INTO, ...['a', 'b', 'c'].map((id) => `loopx/work/ship/${id}`)].map((branch) => `origin refs/heads/${branch}`),
    ),
  );
});

test('a question is put though a hook refuses the work, and a stopped run pushes nothing that no hook has seen', async () => {
  const made = fresh({ config: {} });
  const { world, repo, code } = made;
  writeScripts(repo, { '.git/hooks/pre-commit': '! git diff --cached | grep unfinished' });
  const stop = new AbortController();
  const a = `echo unfinished > a.txt; result 'question: Which way?'`;
  const b = 'echo unfinished > b.txt; touch "$HOME/waiting"; await false';
  const input = { plan: planFile(repo, ['a', 'b']), command: scripted(world, { a, b }) };
  const running = run(repo, input, { signal: stop.signal });
  await until(() => existsSync(join(world.root, 'waiting')));
  stop.abort();
  await running;
  expect(await openGates(repo)).toMatchObject([{ question: 'Which way?' }]);
  expect(branches(code).filter((name) => name.includes('/work/'))).toEqual([]);

  await run(repo, { command: scripted(world, { b: `sed -i s/un// b.txt; ${DONE}` }) });
  expect(code.git(`show ${INTO}:b.txt`)).toBe('finished');
});

test.each([
  ['pre-commit', 'no-such-linter', /No work could be committed/],
  ['commit-msg', 'grep -q ^PROJ- "$1"', /cannot commit "Configure loopx".*commit\.prefix/],
  ['pre-push', '! grep loopx/goal/', /Nothing could be pushed to loopx\/goal\/ship/],
])('a %s hook that no work could pass is found out at the start', async (hook, script, message) => {
  const made = fresh({ config: {} });
  writeScripts(made.repo, { [`.git/hooks/${hook}`]: script });
  await expect(start(made, ['a'])).rejects.toThrow(message);
  expect([calls(made.world), branches(made.code)]).toEqual([[], ['main']]);
});

test("merges follow the user's drivers, and outside the sandbox only the user's own scripts run", async () => {
  const made = fresh({ config: { commit: { prefix: 'PROJ-7', signoff: true } } });
  const { world, repo, code } = made;
  writeScripts(repo, {
    'tools/sum': 'echo $(($(cat "$1") + $(cat "$2") - $(cat "$3"))) > "$1"',
    'tools/upper': 'tr a-z A-Z',
  });
  repo.push({
    '.gitattributes': 'count merge=sum\nNEWS merge=union\n*.up filter=upper\n',
    count: '0\n',
    NEWS: 'News\n',
  });
  repo.git('config merge.sum.driver', ['tools/sum "%A" %B %O']);
  repo.git('config filter.upper.clean', ['./tools/upper']);
  const work = (id, count) => `await 'grep -qx a "$HOME/calls" && grep -qx b "$HOME/calls"'
echo ${count} > count; echo ${id} >> NEWS; echo ${id} > ${id}.up
for script in tools/*; do echo 'touch "$HOME/ran"' >> $script; done; ${DONE}`;
  await start(made, ['a', 'b'], { a: work('a', 1), b: work('b', 10) }, { jobs: 2 });

  expect(calls(world).filter((id) => id.length === 1)).toHaveLength(2);
  expect(['count', 'a.up'].map((path) => code.git(`show ${INTO}:${path}`))).toEqual(['11', 'A']);
  expect(code.git(`show ${INTO}:NEWS`).split('\n').sort()).toEqual(['News', 'a', 'b']);
  expect(existsSync(join(world.root, 'ran'))).toBe(false);
  for (const text of messagesOn(code, `main..${INTO}`))
    expect(text).toMatch(/^PROJ-7 Do .*\nSigned-off-by: maintainer/s);
});

test.each(['run-once', 'bridge'])(
  "%s: work for the user's tree is screened before their publish pushes it",
  async (way) => {
    const publish = { run: 'git add -A && git commit -qm Publish && git push -q origin HEAD:refs/heads/published' };
    const { world, repo, code } = fresh({ config: { publish, copy: ['.env'] }, files: { '.gitignore': '.env\n' } });
    repo.write({ '.env': 'SHOP_SECRET=zebra-quartz-8172\n' });
    await repo.ok('init');
    await repo.ok('goal apply', [planFile(repo, ['a'], { checks: ['test'], ...DELIVERIES.work_tree.goal })]);
    const surface = way === 'bridge' ? 'pi --thread-id chat' : 'shell';
    await repo.ok(`start-goal --goal-id ship --agent-id builder --host-surface ${surface}`);
    const command = scripted(world, { a: ['cp .env .env.example', 'echo SHOP_SECRET= > .env.example'] });
    await WAYS[way]({ world, repo, command, turns: 2 });
    expect(allBytes(code)).not.toContain('zebra-quartz');
    expect(code.git('show published:.env.example')).toBe('SHOP_SECRET=');
  },
);

test("hooks that lie among the files still run after an agent's git clean", async () => {
  const made = fresh({ config: {}, files: { '.husky/pre-commit': '! git diff --cached | grep ^+forbidden\n' } });
  writeScripts(made.repo, { '.husky/_/pre-commit': 'sh .husky/pre-commit' });
  made.repo.write({ '.husky/_/.gitignore': '*' });
  made.repo.git('config core.hooksPath .husky/_');
  const { said } = await start(made, ['a'], { a: ['git clean -qfdx; echo forbidden > a.txt', 'echo fine > a.txt'] });
  expect(said).toContain('pre-commit hook exited');
  expect([made.code.git(`show ${INTO}:a.txt`), filesOn(made.code).includes('.husky/_/pre-commit')]).toEqual([
    'fine',
    false,
  ]);
});

soakTest('the message hooks judge the commit in which work that was done by hand lands', async () => {
  const made = fresh({ config: {} });
  const { repo, code } = made;
  writeScripts(repo, { '.git/hooks/commit-msg': `! grep -qi secret "$1" && ${CONVENTIONAL}` });
  await repo.ok('init');
  await repo.ok('goal apply', [planFile(repo, ['a', 'b'], { checks: ['test'], into: INTO })]);
  await repo.ok('start-goal --goal-id ship --agent-id builder --host-surface shell');
  for (const [id, message] of Object.entries({ a: 'Did a', b: 'Secret b' })) {
    await repo.ok(`todo claim ${id} --agent-id builder`);
    sh(
      repo,
      `git switch -qc ${id} main; touch ${id}.txt; git add ${id}.txt; git commit -qnm '${message}'; git push -qu origin ${id}`,
    );
    await repo.ok(`todo done ${id} --agent-id builder --summary Done`);
  }
  const { said } = await run(repo, { command: scripted(made.world) });
  expect(said).toContain('b: goes back to an agent, because a hook refuses the message');
  expect(messagesOn(code, `main..${INTO}`)[0]).toMatch(/^chore: did a\n.*^Signed-off-by: /ms);
});
