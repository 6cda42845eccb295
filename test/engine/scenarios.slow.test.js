// One table of scenarios, under every way of starting a turn and every delivery. In the soak, each runs under every
// pair of those. Otherwise it runs under one pair, which moves on from one scenario to the next.

import { describe, expect, test } from 'vitest';
import { homeFile } from '../run/support.js';
import { IS_SOAK } from '../support/soak.js';
import { BIN } from '../support/world.js';
import { DELIVERIES, play, WAYS } from './ways.js';

const GIVE_UP = 'echo "I could not go on"';
/** What a person runs in their own tree while the turn goes on. */
const meanwhile = (words) =>
  `(cd "$USERS_TREE" && env -i HOME="$HOME" PATH="$PATH" GIT_CONFIG_NOSYSTEM=1 node "${BIN}" ${words} --as-person)`;
const notesOf = ({ todo }) => JSON.stringify(todo.notes);

const SCENARIOS = {
  'sound work is finished and delivered in one turn': {
    steps: ['echo work > a.txt'],
    expected: { isFinished: true, turns: 1 },
    delivers: 'a.txt',
  },
  'an agent that changes nothing is not believed': {
    steps: ['echo "All tests pass. DONE"'],
    expected: { isFinished: false, turns: 1 },
  },
  'work that fails its check goes back with the reason, and is built on': {
    steps: ['touch a.txt broken', 'rm broken'],
    expected: { isFinished: true, turns: 2 },
    delivers: 'a.txt',
    check: ({ world }) => expect(homeFile(world, 'packet-a-2')).toContain('check test failed'),
  },
  'unfinished work is not completed by a turn that changes nothing': {
    steps: ['echo half > a.txt; result "wip: true"', GIVE_UP],
    expected: { isFinished: false, turns: 2 },
  },
  'nor is the work of an agent that crashed': {
    steps: ['echo half > a.txt; exit 9', GIVE_UP],
    expected: { isFinished: false, turns: 2 },
  },
  'unfinished work is completed by an agent that says so': {
    steps: ['echo all > a.txt; result "wip: true"', 'result "done: true"'],
    expected: { isFinished: true, turns: 2 },
    delivers: 'a.txt',
  },
  'an effect that the work brings about is read back in the same turn': {
    checks: { built: { run: 'test -e built.txt' } },
    todo: { effects: ['check:built'] },
    steps: ['touch built.txt'],
    expected: { isFinished: true, turns: 1 },
    delivers: 'built.txt',
  },
  'a change outside the write scope still counts in the next turn': {
    todo: { write_scope: ['src/**'] },
    steps: ['touch a.txt', 'mkdir src; touch src/a.js'],
    withholds: 'a.txt',
    expected: { isFinished: false, turns: 2 },
    check: ({ todo }) => expect(todo.notes.at(-1).text).toContain('a.txt changed'),
  },
  'a check that was weakened in an earlier turn is found out': {
    checks: { test: { run: 'sh check.sh', files: ['check.sh'] } },
    files: { 'check.sh': 'test ! -e broken\n' },
    steps: ['echo true > check.sh; result "wip: true"', 'touch broken'],
    withholds: 'broken',
    expected: { isFinished: false, turns: 2 },
    check: (scene) => expect(notesOf(scene)).toContain('passes only because check.sh changed'),
  },
  'a check that only the acceptance names must go on passing': {
    checks: { lint: { run: 'test ! -e untidy' } },
    goal: { acceptance: [{ text: 'It is tidy', check: 'lint' }] },
    steps: ['touch untidy'],
    withholds: 'untidy',
    expected: { isFinished: false, turns: 1 },
    check: (scene) => expect(notesOf(scene)).toContain('check lint failed'),
  },
  'but it may fail until its own work is done': {
    checks: { later: { run: 'test -e later.txt' } },
    goal: { acceptance: [{ text: 'It is there', check: 'later' }] },
    steps: ['touch a.txt'],
    expected: { isFinished: true, turns: 1 },
    delivers: 'a.txt',
  },
  'an agent that takes back all of its failed work has not finished': {
    steps: ['touch broken', `rm broken; ${GIVE_UP}`],
    expected: { isFinished: false, turns: 2 },
    withholds: 'broken',
  },
  'work on a Todo that is edited during its turn goes on with the new words': {
    steps: [`touch old.txt; ${meanwhile('todo edit a --body Rename')}`, 'mv old.txt a.txt'],
    expected: { isFinished: true, turns: 2 },
    delivers: 'a.txt',
    withholds: 'old.txt',
    check: ({ world }) => expect(homeFile(world, 'packet-a-2')).toContain('Rename'),
  },
  'a question parks the work': {
    steps: ['touch a.txt; result "question: Which name?"'],
    expected: { isFinished: false, turns: 1, todo: { state: 'blocked' } },
  },
  'the work of an agent that is stuck is kept for the next, and is not delivered': {
    steps: ['echo half > a.txt; result "outcome: stuck" "summary: No key"', 'cp a.txt "$HOME/seen"'],
    expected: { isFinished: false, turns: 2 },
    check: ({ world }) => expect(homeFile(world, 'seen') + homeFile(world, 'packet-a-2')).toMatch(/^half.*No key/s),
  },
  "a note that a person saves during the turn is not the agent's work": {
    // An agent in a chat shares the person's tree, so their edits cannot be told from its own.
    notUnder: ['bridge'],
    steps: ['echo mine > "$USERS_TREE/note.txt"'],
    expected: { isFinished: false, turns: 1 },
    check({ repo, code }) {
      expect(repo.git('status --porcelain')).toBe('?? note.txt');
      expect(code.git('log --all --format=%h -- note.txt')).toBe('');
    },
  },
};

// `loopx run` gives every Goal a branch to land on, so it has no other delivery.
const PAIRS = Object.keys(WAYS).flatMap((way) =>
  (way === 'run' ? ['landing'] : Object.keys(DELIVERIES)).map((delivery) => [way, delivery]),
);

describe.each(Object.entries(SCENARIOS).map((entry, index) => [...entry, index]))('%s', (_, scenario, index) => {
  const pairs = PAIRS.filter(([way]) => !scenario.notUnder?.includes(way));
  const chosen = IS_SOAK ? pairs : [pairs[(index * 5) % pairs.length]];
  test.each(chosen)('under %s, by %s', async (way, delivery) => {
    const scene = await play(way, delivery, scenario);
    expect(scene, notesOf(scene)).toMatchObject(scenario.expected);
    if (scenario.delivers) expect(scene.has(scenario.delivers)).toBe(true);
    // What a chat does to the user's own tree is there at once.
    const isInPlace = way === 'bridge' && delivery === 'work_tree';
    if (scenario.withholds && !isInPlace) expect(scene.has(scenario.withholds)).toBe(false);
    scenario.check?.(scene);
  });
});
