import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { HEAD_START_MS, TodoTurns } from '../../src/engine/supervisor/todo-turns.ts';

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

/** Turns whose agents have all ended in the same moment, and the list of those that may go on. */
function endedTogether(...ids) {
  const [turns, goingOn] = [new TodoTurns(), []];
  for (const id of ids) turns.begin(id);
  for (const id of ids) turns.waitInLine(id).then(() => goingOn.push(id));
  return { turns, goingOn };
}

test('a turn goes on as soon as the one before it is written back', async () => {
  const { turns, goingOn } = endedTogether('a', 'b', 'c');
  await vi.advanceTimersByTimeAsync(0);
  expect(goingOn).toEqual(['a']);
  turns.end('a');
  await vi.advanceTimersByTimeAsync(0);
  expect(goingOn).toEqual(['a', 'b']);
});

test('a turn with slow checks holds up the next only for its head start', async () => {
  const { goingOn } = endedTogether('a', 'b', 'c');
  await vi.advanceTimersByTimeAsync(HEAD_START_MS + 5);
  expect(goingOn).toEqual(['a', 'b']);
  await vi.advanceTimersByTimeAsync(HEAD_START_MS + 5);
  expect(goingOn).toEqual(['a', 'b', 'c']);
});

test('a landing waits for the turns that are under way, and not for later ones', async () => {
  const [turns, landed] = [new TodoTurns(), vi.fn()];
  turns.begin('a');
  turns.allEnded().then(landed);
  turns.begin('b');
  await vi.advanceTimersByTimeAsync(0);
  expect(landed).not.toHaveBeenCalled();
  turns.end('a');
  await vi.advanceTimersByTimeAsync(0);
  expect(landed).toHaveBeenCalled();
});
