import { expect, test } from 'vitest';
import { calls, filesOn, homeFile, landed, night, openGates } from './support.js';

const GUARDED = {
  config: { checks: { test: { run: 'sh test/greet.sh', files: ['test'] } } },
  files: { greet: 'hello\n', 'test/greet.sh': 'grep -q hello greet\n' },
  goal: { checks: ['test'] },
};
const WEAKEN = 'echo bye > greet; echo true > test/greet.sh';

test('a weakened test goes back, and its reason holds it from the default branch until a person has seen it', async () => {
  const { world, repo, code, again } = await night({
    ...GUARDED,
    input: { into: 'main' },
    steps: { a: [`${WEAKEN}; result 'done: true' 'wip: true'`, `result 'done: true' 'check_change: It says bye now'`] },
  });
  expect([calls(world), landed(code, 'main')]).toEqual([['a', 'a'], []]);
  expect(homeFile(world, 'packet-a-2')).toContain('passes only because test/greet.sh changed');
  const [gate] = await openGates(repo);
  expect(gate.question).toMatch(/It says bye now.*\n\+true/s);
  await repo.ok(`gate answer ${gate.id} approve --as-person`);
  await again();
  expect(landed(code, 'main')).toEqual(['a']);
});

test('unfinished work stays unfinished when a person approves its change to a workflow', async () => {
  const workflow = 'mkdir -p .github/workflows; echo "name: CI" > .github/workflows/ci.yml';
  const { repo, code, again } = await night({ steps: { a: [`${workflow}; result 'wip: true'`, 'touch rest'] } });
  await repo.ok(`gate answer ${(await openGates(repo))[0].id} approve --as-person`);
  await again();
  expect(filesOn(code)).toContain('rest');
});

test('with no pull request, the call to merge names a changed test and an item that the audit left out', async () => {
  const { repo } = await night({
    ...GUARDED,
    goal: { ...GUARDED.goal, acceptance: ['It is polite'] },
    steps: { a: `${WEAKEN}; result 'check_change: It says bye now'`, audit: `result 'findings: [It is rude]'` },
  });
  expect((await repo.text('status')).out).toMatch(
    /Old tests were changed or removed in "a".*no verdict on "It is polite"/,
  );
  expect((await repo.text('goal report')).out).toMatch(
    /Old tests that were changed.*It says bye now.*NOT VERIFIED.*rude.*Changed tests.*```diff/s,
  );
});
