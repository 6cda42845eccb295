import { expect, test } from 'vitest';
import { StoredHistory } from '../../src/store/history.ts';
import { givenExample } from '../support/rules.js';

test('each reader gets a finished Todo as it is stored now, whatever an earlier reader did with it', async () => {
  const goal = givenExample();
  await goal.caller().complete('a', { summary: 'First words' });
  const { files, read } = goal.machine;
  const summaries = () => new StoredHistory(read).allFinished(goal.id).map(({ summary }) => summary);
  for (const _ of ['parsed', 'remembered']) new StoredHistory(read).finished(goal.id, 'a').summary = 'Scribbled';
  expect(summaries()).toEqual(['First words']);
  for (const [path, text] of files) files.set(path, text.replace('First words', 'Edited by hand'));
  expect(summaries()).toEqual(['Edited by hand']);
});
