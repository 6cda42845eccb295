import { recordPath } from '../../src/core/layout.ts';

export const todoFile = (id) => recordPath('todos', 'ship', id);
export const GATE = 'goals/ship/gates/g.yaml';

export const show = (clone, file) => `${clone.git('show', [`HEAD:${file}`])}\n`;

/** Edits files of the state in a clone of it. A function gets the file's text. */
export const edited = (clone, files) =>
  Object.fromEntries(
    Object.entries(files).map(([file, text]) => [file, typeof text === 'function' ? text(show(clone, file)) : text]),
  );

export const pushByHand = (world, files) => world.byHand((clone) => edited(clone, files));

/** Pushes a branch with one commit for each set of files. */
export function branchByHand(world, branch, ...commits) {
  const clone = world.clone('-b loopx/state');
  for (const [index, files] of commits.entries()) clone.commit(edited(clone, files), `Edit ${branch}, step ${index}`);
  clone.git(`push -q -f origin HEAD:refs/heads/${branch}`);
  return clone.git('rev-parse HEAD');
}

/** What a forge's buttons do: merge text. Returns the new head of the state branch. */
export function pressButton(world, branch, how = 'merge') {
  const clone = world.clone('-b loopx/state');
  if (how === 'merge') clone.git(`merge -q --no-ff -m Merge origin/${branch}`);
  else if (how === 'rebase') clone.git(`cherry-pick HEAD..origin/${branch}`);
  else {
    clone.git(`merge -q --squash origin/${branch}`);
    clone.git(`commit -q -C origin/${branch}`);
  }
  clone.git('push -q origin HEAD');
  return clone.git('rev-parse HEAD');
}

export const forgedAnswer = (text) =>
  `${text.replace('status: open', 'status: answered')}answer: { choice: code, by: maintainer, at: '2026-01-01T00:00:00Z', via: cli }\n`;

export const filesIn = (world, folder) =>
  world.remote.git('ls-tree -r --name-only loopx/state', [folder]).split('\n').filter(Boolean);

export const propose = (repo, name, plan, ...flags) =>
  repo.ok('proposal open', repo.plan(plan), `--name ${name}`, ...flags);
