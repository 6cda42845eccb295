// What a person who comes back to the board must find there.
import { expect, test } from 'vitest';
import { snapshotPage } from '../../src/board/board.ts';
import { snapshotView } from '../../src/board/view.ts';
import { drawBoard } from '../../src/board/views/board.ts';
import { keyReminder } from '../../src/cli/start-board.ts';
import { recordReverted } from '../../src/core/steering/revert.ts';
import { landing } from './landed.js';
import { served, wordsOf } from './served.js';

test('the key is shown again when a person is called for, and only if there is one', () => {
  const board = { url: 'http://127.0.0.1:1/s/', key: 'ABCD' };
  const calls = [
    { kind: 'waiting', wait: { kind: 'gate' } },
    { kind: 'hand_over', hand_over: { next: { merges: true } } },
  ];
  for (const event of calls) {
    expect(keyReminder(board, event)).toBe('The board is at http://127.0.0.1:1/s/ and its key is ABCD');
    expect(keyReminder({ url: board.url }, event)).toBeUndefined();
  }
  expect(keyReminder(board, { kind: 'hand_over', hand_over: {} })).toBeUndefined();
});

test("what speaks against a Todo's work stands beside its proof, also in a snapshot, until it is taken out", async () => {
  const todos = ['a', 'b'].map((id) => ({ id, title: `Item ${id}` }));
  const { repo, land, change } = await landing({ todos });
  const merged = await land(
    'a',
    { 'a.js': 'export const a = 1;\n', 'a.test.js': '// Nothing\n' },
    {
      broken_lines: { search: 'whole', tried: 1, unnoticed: [{ file: 'a.js', line: 1, change: 'undone' }] },
      check_changes: [{ check: 'test', paths: ['a.test.js'], reason: 'Not needed', diff: 'x', digest: '0'.repeat(64) }],
    },
  );
  const board = await served(repo);
  for (const route of ['', 'goal=ship&todo=a', 'goal=ship&changes=todo'])
    expect(await board.words(route)).toMatch(/Item a .*1 line unnoticed changed a check/);
  // The Todo's own diff has the changed test, and a snapshot has no such diff.
  const isUnfolded = (markup) =>
    /check-change[^"]*" (open)?>\s*<summary>The change to a.test.js/.exec(markup)[1] === 'open';
  for (const route of ['goal=ship&todo=a', 'goal=ship&changes=todo'])
    expect(isUnfolded(await board.view(route))).toBe(false);
  expect(await board.words('goal=ship&todo=a')).toContain('a run takes its code out');
  expect(await board.words('goal=ship&todo=b')).toContain('It is dropped. No other');

  const { page } = await snapshotPage(await repo.session());
  const { snapshot } = JSON.parse(page.match(/id="data"[^>]*>(.*?)<\/script>/s)[1]);
  const drawn = (route) => drawBoard(snapshotView(snapshot, route)).text;
  expect(wordsOf(drawn({ goal: 'ship', todo: 'a' }))).toContain('a.js:1 undone');
  expect(isUnfolded(drawn({ goal: 'ship', todo: 'a' }))).toBe(true);
  expect(drawn({ goals: 'all' })).not.toContain('data-closed');
  snapshot.state.goals[0].status = 'closed';
  expect(drawn({ goals: 'all' })).toContain('data-closed');

  await change((tx, g) => recordReverted(tx, g, ['a'], merged));
  const words = await board.words('goal=ship&todo=a');
  expect(words).toContain('Its work was taken out of loopx/goal/ship.');
  expect(words).not.toMatch(/changed (a|the) check|1 line unnoticed/);
});
