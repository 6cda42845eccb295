import fc from 'fast-check';
import { expect, test } from 'vitest';
import { knownToContain, rememberCommit } from '../../src/git/known-commits.ts';

let graphs = 0;

/** Remembers the commits that are marked as known. Each commit's parents are earlier ones. */
function remember(commits) {
  const prefix = String(++graphs).padStart(20, '0');
  const id = (n) => `${prefix}${String(n).padStart(20, '0')}`;
  const parentsOf = (n) => (n === 0 ? [] : commits[n].parents.map((parent) => parent % n));
  for (const [n, { isKnown }] of commits.entries())
    if (isKnown) rememberCommit(id(n), { tree: id(0), parents: parentsOf(n).map(id), message: '' });
  const contains = (a, b) => a === b || parentsOf(a).some((parent) => contains(parent, b));
  return { contains, answer: (a, b) => knownToContain(id(a), id(b)) };
}

test('a commit that was built beside another is known not to be in it', () => {
  const { answer } = remember([[], [0], [1], [0]].map((parents) => ({ parents, isKnown: parents.length > 0 })));
  expect([answer(2, 0), answer(2, 3), answer(1, 2)]).toEqual([true, false, false]);
});

test('whatever is said about a history that is partly known is true', () => {
  const commit = fc.record({ parents: fc.array(fc.nat(9), { maxLength: 2 }), isKnown: fc.boolean() });
  const isSound = (commits) => {
    const { contains, answer } = remember(commits);
    for (const a of commits.keys())
      for (const b of commits.keys()) expect([undefined, contains(a, b)]).toContain(answer(a, b));
  };
  fc.assert(fc.property(fc.array(commit, { maxLength: 8, size: 'max' }), isSound), { seed: 1, numRuns: 100 });
});
