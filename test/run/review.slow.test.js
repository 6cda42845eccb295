import { expect, test } from 'vitest';
import { soakTest } from '../support/soak.js';
import { calls, filesOn, homeFile, INTO, landed, night, openGates } from './support.js';

const APPROVE = `result 'verdict: approve'`;
const OBJECT = `result 'verdict: request_changes' 'findings: ["a.txt:1: it lacks a full stop"]'`;

test("a reviewer's findings go back to the author, and the reviewer changes nothing", async () => {
  const meddle = 'echo mine > a.txt; touch extra; loopx todo done a --summary Mine 2> "$HOME/refusal"';
  const { world, repo, code, cost_usd } = await night({
    input: { review: true },
    steps: {
      a: [`echo Hello > a.txt; usage '{"cost_usd":1}'`, 'echo Hello. > a.txt'],
      review: [`${meddle}; ${OBJECT}; usage '{"cost_usd":0.5}'`, `${meddle}; ${APPROVE}`],
    },
  });
  expect([calls(world), cost_usd]).toEqual([['a', 'review', 'a', 'review'], 1.5]);
  expect(homeFile(world, 'packet-a-2')).toContain('it lacks a full stop');
  expect(homeFile(world, 'refusal')).toContain('A reviewer changes nothing');
  expect([code.git('show', `${INTO}:a.txt`), filesOn(code).includes('extra')]).toEqual(['Hello.', false]);
  expect((await repo.text('todo show a')).out).toContain("approved by agent (a model's opinion)");
  expect((await repo.text('goal report')).out).toContain('approved by agent');
});

test('a reviewer that fails or gives no verdict is no approval, and two objections are a question', async () => {
  const { world, repo, code, again } = await night({
    input: { review: true },
    steps: { a: 'echo $call > a.txt', review: [`${APPROVE}; exit 1`, 'true', OBJECT] },
  });
  expect([calls(world), landed(code)]).toEqual([['a', 'review', 'review', 'review', 'a', 'review'], []]);
  const [gate] = await openGates(repo);
  expect(gate).toMatchObject({
    options: ['accept', 'revise'],
    question: expect.stringContaining('it lacks a full stop'),
  });

  await repo.ok(`gate answer ${gate.id} accept --as-person`);
  await again();
  expect([calls(world).length, code.git('show', `${INTO}:a.txt`)]).toEqual([6, '2']);
});

soakTest('an approval of earlier work does not stand in for a reviewer that fails on later work', async () => {
  const { world, repo, again } = await night({
    input: { review: true },
    steps: { a: 'echo $call > a.txt', review: [APPROVE, 'exit 1', APPROVE] },
  });
  await repo.ok('todo reopen a');
  await again();
  expect(calls(world)).toEqual(['a', 'review', 'a', 'review', 'review']);
  expect((await repo.text('todo show a')).out).toMatch(/The review failed.*exited with 1/);
});
