import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { CONFIG_PATH } from '../../../app/config/loaded.ts';
import type { Session } from '../../../app/session/session.ts';
import type { Draft } from '../../../core/draft.ts';
import { refused } from '../../../core/errors.ts';
import { WORKFLOW_PATH } from '../../../core/layout.ts';
import { type Config, type GitHubSettings, same } from '../../../core/model.ts';
import { requirePerson } from '../../../core/people.ts';
import { listed } from '../../../core/text.ts';
import { CodeRemote } from '../../../git/code-remote.ts';
import { pushRefs } from '../../../git/ref-update.ts';
import { isSeparate } from '../../port/remotes.ts';
import { editedConfig, requireWorkTree } from '../../setup/config.ts';
import { commitProgram, programRef } from '../agent-jobs/program.ts';
import { adviceFor } from './advice.ts';
import { hasStamp } from './edits.ts';
import { OWN_WORKFLOWS } from './files.ts';
import { checkedAction, requireComplete, type SetupInput, settingsFrom, workflowSettings } from './input.ts';
import { estimateMinutes } from './minutes.ts';
import { distFolder, plannedFiles } from './plan.ts';
import { actionIn, ciWorkflows, textAt } from './read-workflows.ts';

export type { SetupInput };

function requireReachableState(session: Session): string {
  const top = requireWorkTree(session);
  if (!session.store.authority.remote)
    throw refused(
      'state_is_local',
      'The state is in this clone alone, where no workflow can reach it.',
      'loopx init --remote origin',
    );
  if (isSeparate(session) && !session.config.state)
    throw refused(
      'state_url_missing',
      'The workflow must find the state repository. Name it as state.url in .loopx/config.yaml.',
      'git remote -v',
    );
  return top;
}

function configure(tx: Draft, input: SetupInput, config: Config): { github: GitHubSettings } {
  const old = tx.state.settings.github;
  const github = settingsFrom(input, old, config);
  if (old?.answers === 'github-only' && github.answers === 'any')
    requirePerson(tx, 'allow answers from the command line again');
  if (github.label && github.label !== old?.label && tx.actor.kind === 'agent')
    requirePerson(tx, 'let labelled issues start work');
  if (tx.state.settings.gitea) requirePerson(tx, 'move the questions from Gitea to GitHub');
  if (!same(old, github)) tx.emit(undefined, 'github_set_up', { notify: github.notify });
  Object.assign(tx.state.settings, { github, gitea: undefined });
  return { github };
}

async function recentCommits(session: Session, remote: CodeRemote | undefined): Promise<number> {
  const tip = await remote?.fetch(remote.defaultBranch);
  const since = `--since=${new Date(Date.parse(session.now()) - 30 * 86_400_000).toISOString()}`;
  return tip ? Number(await session.repo.git.text(['rev-list', '--count', '--first-parent', since, tip])) : 0;
}

/** Nothing tells whether a workflow with no digest was edited, so it is replaced only if git has it. Returns warnings. */
async function requireOlderFilesCommitted({ repo }: Session, top: string, paths: string[]): Promise<string[]> {
  const older = paths.filter(
    (path) => OWN_WORKFLOWS.includes(path) && !hasStamp(textAt(top, path) ?? '') && existsSync(join(top, path)),
  );
  if (older.length === 0) return [];
  const names = older.join(' ');
  if (
    await repo.git.text([
      'status',
      '--porcelain',
      '--ignored',
      '--untracked-files=all',
      '--',
      ...older.map((path) => `:/${path}`),
    ])
  )
    throw refused(
      'file_exists',
      `Set-up would replace ${listed(older)}, where git lacks some changes. Nothing was written. Commit them first.`,
      `git add ${names} && git commit`,
    );
  return [
    `Set-up cannot tell whether you had edited the workflows of an earlier release. "git diff ${names}" shows what it replaced.`,
  ];
}

/** Writes the workflows, their runner and the config, and records whom to tell. A refusal comes before any of that. */
export async function setupGitHub(session: Session, input: SetupInput = {}) {
  const { repo } = session;
  const top = requireReachableState(session);
  const uses = checkedAction(input.uses ?? actionIn(textAt(top, WORKFLOW_PATH)));
  const workflows = workflowSettings(input, session.config.github);
  const isSame = same(workflows, session.config.github ?? {});
  const { config, text } = await editedConfig(session, input, 'github', isSame ? [] : [[['github'], workflows]]);
  const { settings } = await session.read((tx) => ({
    settings: settingsFrom(input, tx.state.settings.github, config),
  }));
  requireComplete(settings, config);

  const jobs = config.github?.jobs ?? 0;
  const remote = CodeRemote.nameIn(repo) ? await CodeRemote.read(repo) : undefined;
  const program = jobs && !uses ? await commitProgram(repo.git, distFolder()) : undefined;
  const choices = { config, uses, program, label: settings.label, separateState: isSeparate(session) };
  const files = plannedFiles(top, { ...choices, defaultBranch: remote?.defaultBranch });
  const changed = [...files].filter(([path, planned]) => textAt(top, path) !== planned);
  const replaced = await requireOlderFilesCommitted(session, top, [...files.keys()]);
  if (text !== undefined) changed.push([CONFIG_PATH, text]);

  if (program)
    await pushRefs(repo, (remote ?? (await CodeRemote.read(repo))).name, [{ ref: programRef(program), to: program }]);
  const written = await session.write('github setup', input, (tx) => configure(tx, input, config));
  for (const [path, planned] of changed) {
    mkdirSync(dirname(join(top, path)), { recursive: true });
    writeFileSync(join(top, path), planned);
  }

  const advice = await adviceFor(session, settings, config);
  const paths = [...files.keys(), ...(existsSync(join(top, CONFIG_PATH)) && (text || jobs) ? [CONFIG_PATH] : [])];
  const commit = [`git add ${paths.join(' ')}`, 'git commit -m "Add the loopx workflow"', 'git push'];
  const warnings = [...(written.warnings ?? []), ...replaced, ...advice.warnings];
  return {
    ...written,
    files: changed.map(([path]) => path),
    jobs,
    minutes: estimateMinutes(ciWorkflows(top), await recentCommits(session, remote), jobs),
    notes: advice.notes,
    next: [...advice.next, ...(changed.length ? commit : []), 'loopx doctor'],
    warnings: warnings.length ? warnings : undefined,
  };
}
