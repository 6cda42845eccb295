// A project whose check is a shell script that runs each file in test/, so that a run takes a few milliseconds.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { project } from '../support/world.js';

/** Each run of the check adds its folder to $HOME/runs. */
const RUNNER = 'pwd >> "$HOME/runs"\nfor file in test/*.sh; do sh "$file" || exit 1; done\n';

export const expects = (file, word) =>
  `grep -q ${word} ${file} || { echo "AssertionError: ${file} lacks ${word}"; exit 1; }\n`;

export const configOf = (more = '') => `checks:\n  test: { run: sh run.sh, files: [test, run.sh] }\n${more}`;

export const planOf = (todos, goal = {}) => ({
  goal: { id: 'g1', objective: 'Ship', checks: ['test'], ...goal },
  todos: todos.map((todo) => ({ title: 'Work', ...todo })),
});

export async function shellProject({ todos = [{ id: 'a' }, { id: 'b' }], goal, remote, files } = {}) {
  const made = await project({
    plan: planOf(todos, goal),
    remote,
    files: {
      '.loopx/config.yaml': configOf(),
      'run.sh': RUNNER,
      'src/greet': 'hello\n',
      'test/greet.sh': expects('src/greet', 'hello'),
      ...files,
    },
  });
  const runs = () => readFileSync(join(made.world.root, 'runs'), 'utf8').trim().split('\n');
  return { ...made, runs, one: await made.repo.lane('one') };
}

/** Breaks the code, and hides that by emptying its test. */
export const WEAKENING = { 'src/greet': 'bye\n', 'test/greet.sh': 'true\n' };
