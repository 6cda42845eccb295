import { type Status, type StatusInput, status } from '../../app/goal/status.ts';
import { invalid } from '../../core/errors.ts';
import type { GoalStatus } from '../../core/status.ts';
import { listed, oneLine, plural } from '../../core/text.ts';
import { openSession } from '../../open.ts';
import type { Paint } from '../../render/paint.ts';
import { statusText, waitText } from '../../render/status.ts';
import { command, list, value } from '../command.ts';

interface Shown extends Status {
  revision?: string;
  goals: (GoalStatus & { repo?: string })[];
  repos?: { repo: string; error?: { message: string } }[];
}

function inboxText({ inbox = [], now, for: who = [], for_roles, repos }: Shown, paint: Paint): string[] {
  const name = `${oneLine(who.join(' or '))}${repos?.some(({ error }) => error) ? ' in the repositories that could be read' : ''}`;
  const entries = inbox.map((ask) =>
    [
      paint.dim(`${ask.repo ? `${oneLine(ask.repo)}, ` : ''}Goal ${ask.goal_id}`),
      waitText(ask, now, paint),
      ...(ask.blocks ? [`  Holds up ${ask.blocks > 3 ? plural(ask.blocks, 'Todo') : listed(ask.todos)}`] : []),
      ...ask.commands.map((line) => `  ${paint.cyan(oneLine(line, 1000))}`),
    ].join('\n'),
  );
  return [
    inbox.length ? `Waiting for ${name}, oldest first:` : `Nothing waits for ${name}.`,
    ...entries,
    ...(for_roles
      ? [paint.yellow(`${for_roles} more for a role. If it is yours, add --for maintainer (or admin, or write).`)]
      : []),
  ];
}

function shownText(result: Shown, paint: Paint): string {
  const { repos, now, goals } = result;
  const ofRepo = (repo: string) =>
    `${paint.bold(oneLine(repo))}\n${statusText({ now, goals: goals.filter((goal) => goal.repo === repo) }, paint)}`;
  return [
    ...(result.past ? [paint.yellow(`As it was at ${now} (revision ${result.revision?.slice(0, 8)})`)] : []),
    ...(result.inbox
      ? inboxText(result, paint)
      : (repos?.flatMap(({ repo, error }) => (error ? [] : ofRepo(repo))) ?? [statusText(result, paint)])),
    ...(repos ?? []).flatMap(({ repo, error }) => (error ? paint.red(oneLine(`${repo}: ${error.message}`)) : [])),
  ].join('\n\n');
}

export default [
  command({
    name: 'status',
    summary: 'Show where work stands, whom it waits for and who acts next',
    example: 'loopx status\nloopx status --for maintainer',
    access: 'read',
    flags: {
      for: list('WHO', 'only what waits for this login or role'),
      repo: list('URL', 'read this repository over HTTP, without a clone'),
      at: value('REVISION', 'a past moment: a state revision, a time, or how long ago'),
    },
    async runBare({ repo, ...input }: StatusInput & { repo?: string[] }, { options }): Promise<Shown> {
      if (!repo) return status(await openSession(options), input);
      if (input.at !== undefined || options.offline)
        throw invalid('usage', '--repo fetches only the latest state, so it goes with neither --at nor --offline.');
      return (await import('../../reports/repos.ts')).statusOfRepos(options, { ...input, repo });
    },
    text: shownText,
  }),
];
