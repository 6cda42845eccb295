import type { setupGitea } from '../../forge/gitea/setup.ts';

type SetUp = Awaited<ReturnType<typeof setupGitea>>;

export function giteaSetupText({ server, repository, poster, gitea, files, next }: SetUp): string {
  const lines = [
    ...files.map((file) => `Wrote ${file}`),
    `loopx posts to ${repository} on ${server} as ${poster}.`,
    ...(gitea.notify.length ? [`Questions mention ${gitea.notify.join(', ')}.`] : []),
    ...(gitea.label ? [`An issue that a writer labels "${gitea.label}" becomes a Goal.`] : []),
    '',
    'The server does not start loopx. Keep a run going, or have a timer start `loopx gitea sync`:',
    ...next.map((line) => `  ${line}`),
  ];
  return lines.join('\n');
}
