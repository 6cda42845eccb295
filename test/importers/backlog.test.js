import { expect, test } from 'vitest';
import { loadTracker } from '../../src/importers/load.ts';
import { parseYamlFields } from '../../src/importers/sources/front-matter.ts';
import { folderWith, imported } from './support.js';

const backlog = (files) => imported(loadTracker('backlog', folderWith(files)), 'Backlog.md');
const task = (head, body = '') => `---\n${head}\n---\n\n${body}`;

const BODY = `## Description

<!-- SECTION:DESCRIPTION:BEGIN -->
Why
<!-- SECTION:DESCRIPTION:END -->

## Implementation Notes

<!-- SECTION:NOTES:BEGIN -->
A note
<!-- SECTION:NOTES:END -->

## Comments

<!-- COMMENTS:BEGIN -->
author: @maintainer
created: 2026-07-04 14:05
---
A comment
---
<!-- COMMENTS:END -->
`;
const FILES = {
  'backlog/config.yml': 'statuses: [Todo, Shipped]\n',
  'backlog/tasks/1.md': task(
    'id: APP-1.10\ntitle: 1e3\nstatus: Todo\npriority: High\nassignee: @maintainer\ndependencies: [task-002]\ncreated_date: 01/02/26',
    BODY,
  ),
  'backlog/tasks/2.md': task('id: APP-2\ntitle: Two\nstatus: shipped\ncreated_date: 2026-01-02'),
  'backlog/tasks/bad.md': task('id: [oops'),
  'backlog/drafts/1.md': task('id: DRAFT-2\ntitle: Draft'),
  'backlog/archive/tasks/3.md': task('id: APP-3\ntitle: Three\nstatus: Todo'),
  'backlog/docs/guide.md': 'A guide',
};

test('folders, own statuses, sections and renamed links are understood', () => {
  const goal = backlog(FILES);
  expect(goal.each('state')).toEqual({
    'app-1-10': 'ready',
    'app-2': 'done',
    'draft-2': 'blocked',
    'app-3': 'dropped',
  });
  expect(goal.todos['app-1-10']).toMatchObject({
    title: '1e3',
    priority: 1,
    depends_on: ['app-2'],
    body: '## Description\n\nWhy\n\n## From Backlog.md\n\n- status: todo in tasks\n- assignee: @maintainer\n- created_date: 01/02/26',
    notes: [{ text: 'A note' }, { by: '@maintainer', at: '2026-07-04T14:05:00.000Z', text: 'A comment' }],
  });
  expect([goal.found('unreadable').length, goal.found('not_work').length]).toEqual([1, 1]);
});

test('files saved on Windows give the same Todos', () => {
  const saved = Object.fromEntries(
    Object.entries(FILES).map(([name, text]) => [name, `\ufeff${text.replaceAll('\n', '\r\n')}`]),
  );
  const words = ({ todos }) =>
    Object.values(todos).map(({ id, state, body, notes }) => [id, state, body, notes.map(({ text }) => text)]);
  expect(words(backlog(saved))).toEqual(words(backlog(FILES)));
});

test('front matter keeps each value as it was typed, and refuses what would lose a word', () => {
  expect(parseYamlFields('id: 1.10\ndone: no\nowner: null\nassignee: [@a, @b]')).toEqual({
    id: '1.10',
    done: 'no',
    owner: 'null',
    assignee: ['@a', '@b'],
  });
  expect(parseYamlFields('# Only a comment')).toEqual({});
  expect(() => parseYamlFields('id: 1\ntitle: !important fix')).toThrow(/!important at line 2, column 8$/);
  expect(() => parseYamlFields('id: 1\nid: 2')).toThrow('unique');
  expect(() => parseYamlFields('- a list')).toThrow('expected lines of "name: value"');
});
