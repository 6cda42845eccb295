// Real plans, kept outside this repository. LOOPX_PLANS names a folder of projects. Each holds one tasks.md, one
// prd.json or one file in docs/plans, at the path that it has in its own repository.
//
// These public plans pass:
// - spec-kit: amacrobert/bank-of-dad, feature 028 at 75621ad, 010 at 60c34bf, 004 at 3d31841 and 001 at b753895
// - Kiro: daily-market-tips of Tiagoantunes52/daily-trader at a5ccc3b, and auth-enhancement and earthy-ui-redesign of
//   ItsHariii/UGA11 at c7b11e5
// - ralphex: umputun/ralphex at 12d5587, ed3998d and 04a2881
// - Ralph: the example in snarktank/ralph, and Ameyanagi/feff10-rs at 282b40f and 3ba93fb
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readOtherPlan } from '../../src/importers/plan-file.ts';
import { calls, fresh, homeFile, scripted } from '../run/support.js';
import { givenGoal } from '../support/rules.js';

const root = process.env.LOOPX_PLANS;
const PLAN = /(?:^|\/)(?:tasks\.md|prd\.json[^/]*|docs\/plans\/[^/]+)$/;

/** The start of each open task, as the file has it, without the importer's readers. Kiro's parents are among them. */
function openTasks(path, text) {
  if (path.includes('prd.json'))
    return JSON.parse(text).userStories.flatMap(({ passes, title }) => (passes ? [] : title));
  const lines = [...text.matchAll(/^\s*- \[ \] (.*)/gm)].map(([, line]) => line);
  const withId = lines.flatMap((line) => /^\**T\d+\w?\**(?: \[\w+\])* (.*)/.exec(line)?.[1] ?? []);
  return (withId.length ? withId : lines).map((line) => line.slice(0, 60).trim());
}

if (!root) test.skip('LOOPX_PLANS is not set, so no real plan is run', () => {});

const projects = root ? readdirSync(root, { withFileTypes: true }).filter((entry) => entry.isDirectory()) : [];
for (const { name } of projects) {
  const entries = readdirSync(join(root, name), { recursive: true, withFileTypes: true });
  const paths = entries.filter((entry) => entry.isFile()).map((entry) => join(entry.parentPath, entry.name));
  const files = Object.fromEntries(
    paths.map((each) => [each.slice(join(root, name).length + 1), readFileSync(each, 'utf8')]),
  );
  const path = Object.keys(files).find((each) => PLAN.test(each));

  test(`${name}, in memory: each open task is in a Todo or named as optional, and each Todo takes one turn`, async () => {
    const plan = readOtherPlan(join(root, name, path));
    const told = [];
    const goal = givenGoal({ quota: { slots: 1000 } }).given((tx, g) => told.push(...plan.addTo(tx, g)));
    const todos = goal.look((_, g) => [...g.todos.values()]);
    const said = goal.look((tx, g) => tx.allTodos(g).map(({ title, body }) => `${title}\n${body}`)).join('\n');
    const isOptional = (task) => /optional/i.test(task) && told.some((line) => line.includes(task));
    const missing = openTasks(path, files[path]).filter((task) => !said.includes(task) && !isOptional(task));
    expect(missing).toEqual([]);
    const agent = goal.agent('one');
    for (const _ of todos) await agent.takeTurn({ changed: true });
    expect(goal.look((_, g) => g.todos.size)).toBe(0);
  });

  test(`${name}, with loopx run: the Goal closes, and no turn is wasted`, { timeout: 900_000 }, async () => {
    const { world, repo } = fresh({ config: {}, files });
    const report = await repo.run(`run --until-idle --into main --plan ${path} --`, scripted(world));
    const [question] = report.goals[0].waiting_on;
    expect(question.what).toMatch(/^All work on Goal \S+ is finished/);
    await repo.ok(`gate answer ${question.id} approve --as-person`);
    expect(await repo.ok('run --until-idle --', scripted(world))).toMatchObject({ stopped: 'closed' });
    const worked = calls(world);
    expect(worked).toEqual([...new Set(worked)]);
    expect(worked).not.toContain('replan');
    const packets = worked.map((id) => homeFile(world, `packet-${id}-1`));
    for (const packet of packets) expect(packet).toContain(`the plan ${path}`);
    const sizes = packets.map((packet) => Buffer.byteLength(packet)).sort((a, b) => a - b);
    expect(sizes[Math.floor(sizes.length / 2)]).toBeLessThan(3072);
    console.log(
      `${name}: ${worked.length} agent turns, one for each Todo, packets of ${sizes[0]} to ${sizes.at(-1)} bytes`,
    );
  });
}
