import fs from 'node:fs';
import git from 'isomorphic-git';
import { loadAll } from 'js-yaml';
import { expect, test } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { project, REFTABLE } from '../support/world.js';

/** Text that some YAML reader would take for another type, or for structure. */
const AWKWARD = [
  'no',
  'On',
  '~',
  '012',
  '0o17',
  '1e3',
  '1_000',
  '1:30',
  '2027-01-31',
  '<<',
  '*a',
  'a: b # c',
  'é 日本 🙂',
];
const BODY = '  indented\n---\nid: forged\n...\n\ttabbed\nend';

// isomorphic-git cannot read a reftable.
test.skipIf(REFTABLE)(
  'isomorphic-git, js-yaml and the yaml package, under YAML 1.1 and 1.2, read what was written',
  async () => {
    const { world, repo } = await project({ remote: true });
    const todos = AWKWARD.map((title, n) => ({ id: `0${n}`, title, body: BODY }));
    await repo.ok('goal apply', repo.plan({ goal: { id: 'ship' }, todos }));
    await repo.ok('todo done 00 --summary', [BODY]);
    await (await repo.lane('worker')).turn({ 'code.txt': 'Code\n' });
    await repo.ok('gate answer g code --as-person');

    const at = { fs, gitdir: world.remote.dir };
    const files = await git.walk({
      ...at,
      trees: [git.TREE({ ref: 'loopx/state' })],
      map: async (path, [entry]) =>
        path.endsWith('.yaml') ? { path, text: Buffer.from(await entry.content()) } : undefined,
    });
    const records = (pattern, version = '1.2') =>
      files
        .filter(({ path }) => pattern.test(path))
        .flatMap(({ text }) => parseAllDocuments(text.toString(), { version }))
        .map((document) => (document.errors.length ? expect.fail(document.errors[0].message) : document.toJS()));
    expect(records(/./, '1.1')).toEqual(records(/./, '1.2'));
    expect(files.flatMap(({ text }) => loadAll(text.toString()))).toEqual(records(/./));

    const stored = records(/\/(todos|done)\//);
    expect(stored).toHaveLength(todos.length + 4);
    for (const { id, title } of todos) {
      const { body } = (await repo.ok('todo show', id)).todo;
      expect(body).toContain(BODY.trim());
      expect(stored.find((todo) => todo.id === id)).toMatchObject({ title, body });
    }
    expect(records(/gates\/g/)).toMatchObject([{ options: ['error_code', 'code'], status: 'answered' }]);

    const commits = (await git.log({ ...at, ref: 'loopx/state' })).map(({ commit }) => commit);
    const operations = commits.map(({ message }) => /\n\[skip ci\]\n\nLoopx-Op: (.*)/.exec(message)[1]);
    expect(operations.sort()).toEqual(
      records(/^receipts/)
        .map(({ op_id }) => op_id)
        .sort(),
    );
    expect(commits.map(({ parent }) => parent.length)).toEqual([1, 1, 1, 1, 1, 1, 1, 0]);
    world.remote.git('fsck --strict');
  },
);
