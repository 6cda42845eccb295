import { plural } from '../../core/text.ts';
import type { setupGitHub } from '../../forge/github/setup/setup.ts';

type SetUp = Awaited<ReturnType<typeof setupGitHub>>;

const costLines = ({ minutes, jobs }: SetUp) => [
  `In a private repository on GitHub's runners, syncs will bill about ${minutes.per_month} minutes a month: ${minutes.schedule} for the schedule, and about ${minutes.per_pull_request} for each pull request, of which the last 30 days suggest ${minutes.pull_requests}. Each /loopx comment, label and result of outside CI adds a minute.`,
  jobs > 0 &&
    `Agent jobs add all the time that they run: up to ${minutes.agents_per_hour} minutes an hour while there is work, and none while everything waits. The budget does not count minutes.`,
];

export function setupText(result: SetUp): string {
  const { github, files, jobs, notes, next } = result;
  const paragraphs = [
    files.map((file) => `Wrote ${file}`),
    [
      github.notify.length > 0 && `Questions mention ${github.notify.join(', ')}.`,
      github.label && `An issue that a writer labels "${github.label}" becomes a Goal.`,
      jobs > 0 && `Up to ${plural(jobs, 'agent job')} will work on the open Goals, on Actions.`,
      github.label &&
        jobs === 0 &&
        'No agent runs on Actions. On a machine of your own, run `git config loopx.issues true` and `loopx run --all`.',
    ],
    notes,
    costLines(result),
    [
      files.length
        ? 'The workflow runs once it is on the default branch:'
        : 'The files are up to date. Check the rest with:',
      ...next.map((line) => `  ${line}`),
    ],
  ];
  return paragraphs
    .map((lines) => lines.filter(Boolean).join('\n'))
    .filter(Boolean)
    .join('\n\n');
}
