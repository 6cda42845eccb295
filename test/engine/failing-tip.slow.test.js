// A person breaks what all Todos start from, in the deliveries that do not land.
import { expect, test } from 'vitest';
import { calls, fresh, planFile, scripted } from '../run/support.js';
import { once } from '../runner/support.js';
import { soakTest } from '../support/soak.js';

/** The Todos `first` and `a`. `turn` takes one turn, and gives its Todo and how it ended. */
async function given(done_when, { steps, todo, config = {}, files, todos = ['first', { id: 'a', ...todo }] } = {}) {
  const { world, repo, code } = fresh({ config, files });
  await repo.ok('init');
  const ranked = todos.map((each, priority) => ({ ...(each.id ? each : { id: each }), priority }));
  await repo.ok('goal apply', [planFile(repo, ranked, { checks: ['test'], done_when })]);
  const [lane, person] = [await repo.lane('builder'), world.clone()];
  const argv = scripted(world, { 'repair-*': 'rm broken', ...steps?.(person) });
  const turn = () =>
    once(lane, { agent: { argv } }).then(
      (report) => `${report.turn.todo.split('-')[0]} ${report.outcome}`,
      (error) => `${error.facts.recorded?.turn.todo} ${error.code}`,
    );
  function change(edits) {
    if (done_when === 'validated') return repo.write(edits);
    person.git('pull -q');
    person.push(edits, 'Oops');
  }
  const agentCalls = () => calls(world).map((id) => id.split('-')[0]);
  return { repo, code, turn, change, agentCalls };
}

async function isRepaired(done_when, finished, config) {
  const { repo, turn, change, agentCalls } = await given(done_when, { config });
  await turn();
  change({ broken: '' });

  expect([await turn(), await turn(), await turn()]).toEqual(['a tip_fails', `repair ${finished}`, `a ${finished}`]);
  expect(agentCalls()).toEqual(['first', 'a', 'repair']);
  const { todo } = await repo.ok('todo show a');
  expect([todo.strikes, todo.notes[0].text]).toEqual([undefined, expect.stringMatching(/^The work is kept/)]);
}

test('with a pull request for each Todo it gets a repair, and the work that met it needs no second turn', () =>
  isRepaired('merged', 'in_review'));

soakTest("so it does in the user's work tree", () => isRepaired('validated', 'done'));

soakTest('so it does where each Todo is pushed to a branch of its own', () =>
  isRepaired('pushed', 'done', { before_turn: { run: 'true' } }),
);

test('a shared branch that is broken during the first turn gets a repair too', async () => {
  const steps = ({ dir }) => ({
    a: `touch a.txt; cd ${dir}; touch broken; git add .; git commit -qm Oops; git push -q`,
  });
  const { code, turn, agentCalls } = await given('pushed', { steps, todos: ['a'] });

  const ends = [await turn(), await turn(), await turn(), await turn()];
  expect(ends).toEqual(['a branch_moved', 'a tip_fails', 'repair done', 'a done']);
  expect(agentCalls()).toEqual(['a', 'repair']);
  expect(code.git('ls-tree --name-only main').split('\n')).toEqual(['.loopx', 'README.md', 'a.txt']);
});

soakTest('a repair needs no agent once the person has mended the branch', async () => {
  const { turn, change, agentCalls } = await given('merged');
  await turn();
  change({ broken: '' });
  await turn();
  change({ broken: null });

  expect([await turn(), await turn()]).toEqual(['repair no_progress', 'a in_review']);
  expect(agentCalls()).toEqual(['first', 'a']);
});

test('a check that has never passed is the job, and so is one that the Todo has as an effect', async () => {
  const neverPassed = await given('validated', { files: { broken: '' } });
  expect(await neverPassed.turn()).toBe('first validation_failed');

  const { turn, change } = await given('validated', { todo: { effects: ['check:test'] } });
  await turn();
  change({ broken: '' });
  expect(await turn()).toBe('a validation_failed');
});
