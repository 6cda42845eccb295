/** The words and the command with which a person is asked to merge a Goal's branch. */

import { isConfig } from '../goal/change.ts';
import { itemVerdicts } from '../goal/verdict.ts';
import { type GoalState, type Handover, unique } from '../model.ts';
import { listed, oneLine, plural, quotedIds, shellWord } from '../text.ts';

export const gitCommand = (...words: string[]) => ['git', ...words].map(shellWord).join(' ');

/** Git would take some characters in a path for a pattern, and a leading `!` for "all but this". */
const pathspecOf = (path: string) => (/^[\w. /-]+$/.test(path) ? `:/${path}` : `:(top,literal)${path}`);

/**
 * Git merges nothing over an uncommitted file, even an equal one, so these put such files in the stash. Each does
 * nothing if its file is committed or absent. One command for all files would fail if only some were absent.
 */
export const stashCommands = (paths: string[]): string[] =>
  paths.map((path) => gitCommand('stash', 'push', '--all', '-m', path, '--', pathspecOf(path)));

/** The files of which the user may have a copy. They can write a config at any time before they merge. */
export const filesInTheWay = ({ progress: { change, copied_files = [] } }: GoalState): string[] =>
  unique([...(change?.largest ?? []).filter(isConfig).map(({ path }) => path), ...copied_files]);

/**
 * For a Goal with no pull request. It brings the base branch up to date first, and names the commit that was audited,
 * so that a command which is pasted late merges nothing else. `--ff` outranks a user's `merge.ff`.
 */
export function mergeCommand(g: GoalState, { commit }: Handover): string {
  const { into = '', base = '', remote } = g.goal;
  const toBase = [...stashCommands(filesInTheWay(g)), gitCommand('switch', base)];
  const merge = gitCommand('merge', '--ff', '-m', `Merge ${into} into ${base}`, commit.slice(0, 10));
  if (!remote) return [...toBase, merge].join(' && ');
  return [
    gitCommand('fetch', remote, base, into),
    ...toBase,
    gitCommand('merge', '--ff', '--no-edit', `${remote}/${base}`),
    merge,
    gitCommand('push', remote, base),
  ].join(' && ');
}

/** What a person must know before merging, for a notice that has no room for the hand-over. Each is a further sentence. */
export function cautions(g: GoalState, { changed_checks = [], unproved }: Handover): string {
  const items = itemVerdicts(g).filter(({ isVerified, name }) => !isVerified && name !== 'request');
  return [
    changed_checks.length > 0 &&
      `Old tests were changed or removed in ${quotedIds(changed_checks, 5)}: "loopx goal report" has the reason`,
    items.length > 0 && `The auditor gave no verdict on ${listed(items.map(({ text }) => `"${oneLine(text, 60)}"`))}`,
    unproved && `No test proves the code of ${plural(unproved, 'Todo')}`,
    g.progress.failing_base && `${g.goal.base} fails the checks by itself`,
  ]
    .map((sentence) => (sentence ? `. ${sentence}` : ''))
    .join('');
}

/** What takes the place of the call while the base branch fails. */
export function withdrawnCall({ goal, progress: { failing_base = '' } }: GoalState) {
  const { base = '', into, remote } = goal;
  const commit = failing_base.slice(0, 10);
  return {
    text: `Do not merge ${into} yet: ${base} fails the checks by itself at ${commit}, and also together with the work. Once ${base} is mended, "loopx run" tries them again`,
    commands: [[...(remote ? [gitCommand('fetch', remote, base)] : []), gitCommand('show', commit)].join(' && ')],
  };
}
