import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { readYaml } from '../../app/input/yaml-text.ts';
import type { Session } from '../../app/session/session.ts';
import type { Draft } from '../../core/draft.ts';
import { invalid, refused } from '../../core/errors.ts';
import { isLogin } from '../../core/gate/authority.ts';
import { type GitHubSettings, same, unique } from '../../core/model.ts';
import { requirePerson } from '../../core/people.ts';
import { clip } from '../../core/text.ts';
import { postersOf } from '../comments/markers.ts';
import { isSeparate } from '../connect.ts';
import { RUNNER_PATH, STATE_TOKEN, WORKFLOW_FILE, WORKFLOW_HEADER, WORKFLOW_PATH, workflow } from './workflow.ts';

export interface SetupInput {
  notify?: string[];
  /** Replaces the list of logins whose comments are trusted as loopx's own. */
  posters?: string[];
  answers?: GitHubSettings['answers'];
  /** `OWNER/REPO@REF` of the action, in place of the bundled runner. */
  uses?: string;
}

/** The names that `workflow_run` knows the other workflows by. One that has none, or does not parse, goes by its path. */
export function ciWorkflows(top: string): string[] {
  const folder = dirname(WORKFLOW_PATH);
  const files = existsSync(join(top, folder)) ? readdirSync(join(top, folder)) : [];
  const nameOf = (file: string) => {
    try {
      const read = readYaml(readFileSync(join(top, folder, file), 'utf8'));
      return 'documents' in read ? (read.documents[0]?.value as { name?: unknown } | undefined)?.name : undefined;
    } catch {
      return undefined;
    }
  };
  const others = files.filter((file) => /\.ya?ml$/.test(file) && file !== WORKFLOW_FILE).sort();
  return unique(others.map((file) => String(nameOf(file) ?? `${folder}/${file}`)));
}

function logins(typed: string[] | undefined, { bots = false } = {}): string[] | undefined {
  const names = typed
    ?.flatMap((each) => each.split(/[\s,]+/))
    .filter(Boolean)
    .map((name) => name.replace(/^@/, ''));
  const bad = names?.find((name) => !isLogin(bots ? name.replace(/\[bot\]$/, '') : name));
  if (bad === undefined) return names && unique(names);
  const why = bad.includes('/') ? " A workflow's token cannot mention a team, so name its members." : '';
  throw invalid(
    'invalid_login',
    `"${clip(bad, 60)}" is not a GitHub login.${why}`,
    'loopx github setup --notify LOGIN',
  );
}

function configure(tx: Draft, input: SetupInput): GitHubSettings {
  const old = tx.state.settings.github;
  const github: GitHubSettings = {
    notify: logins(input.notify) ?? old?.notify ?? [],
    posters: postersOf(logins(input.posters, { bots: true }) ?? old?.posters),
    answers: input.answers ?? old?.answers ?? 'any',
  };
  if (old?.answers === 'github-only' && github.answers === 'any')
    requirePerson(tx, 'allow answers from the command line again');
  if (!same(old, github)) tx.emit(undefined, 'github_set_up', { notify: github.notify });
  tx.state.settings.github = github;
  return github;
}

const bundledRunner = () =>
  readFileSync(
    join(dirname(createRequire(import.meta.url).resolve('git-loopx/package.json')), 'dist', 'github-runner.cjs'),
    'utf8',
  );

/** Writes the workflow and its runner, and records whom to tell. It needs no network but the state's. */
export async function setupGitHub(session: Session, input: SetupInput = {}) {
  const { top } = session.repo;
  if (!top) throw invalid('no_work_tree', 'Set-up writes files, so it needs a work tree.', 'git worktree add DIR');
  if (!session.store.authority.remote) {
    throw refused(
      'state_is_local',
      'The state is in this clone alone, where no workflow can reach it.',
      'loopx init --remote origin',
    );
  }
  const read = (path: string) =>
    existsSync(join(top, path)) ? readFileSync(join(top, path), 'utf8').replaceAll('\r\n', '\n') : undefined;
  const old = read(WORKFLOW_PATH);
  if (old !== undefined && !old.includes(WORKFLOW_HEADER)) {
    throw refused(
      'file_exists',
      `${WORKFLOW_PATH} exists, and set-up did not write it.`,
      `git mv ${WORKFLOW_PATH} .github/workflows/OTHER.yml`,
    );
  }
  const uses = (input.uses ?? /- uses: (?!actions\/checkout@)(\S+)/.exec(old ?? '')?.[1]) || undefined;
  if (uses && !/^[\w.-]+\/[\w./-]+@[\w./-]+$/.test(uses)) {
    throw invalid(
      'invalid_input',
      `"${clip(uses, 80)}" does not name an action. Write it as OWNER/REPO@REF.`,
      'loopx github setup --help',
    );
  }
  const separateState = isSeparate(session);
  if (separateState && !session.config.state) {
    throw refused(
      'state_url_missing',
      'The workflow must find the state repository. Name it as state.url in .loopx/config.yaml.',
      'git remote -v',
    );
  }
  const files = {
    [WORKFLOW_PATH]: workflow({ ciWorkflows: ciWorkflows(top), uses, separateState }),
    ...(uses ? {} : { [RUNNER_PATH]: bundledRunner() }),
  };
  const written = await session.write('github setup', input, (tx) => ({ github: configure(tx, input) }));
  const changed = Object.entries(files).filter(([path, text]) => read(path) !== text);
  for (const [path, text] of changed) {
    mkdirSync(dirname(join(top, path)), { recursive: true });
    writeFileSync(join(top, path), text);
  }
  const warnings = [
    ...(written.github.notify.length
      ? []
      : ["Nobody is named with --notify, so questions can mention only the repository's owner."]),
    ...(separateState
      ? [
          `State is in a separate repository. Add a secret ${STATE_TOKEN}: a token with write access to its contents, pull requests and commit statuses.`,
        ]
      : []),
  ];
  const commit = [`git add ${Object.keys(files).join(' ')}`, 'git commit -m "Add the loopx workflow"', 'git push'];
  return {
    ...written,
    files: changed.map(([path]) => path),
    next: [...(changed.length ? commit : []), 'loopx doctor'],
    warnings: warnings.length ? warnings : undefined,
  };
}
