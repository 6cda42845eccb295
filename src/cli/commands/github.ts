import type { SetupInput } from '../../github/setup/setup.ts';
import { command, list, toggle, value } from '../command.ts';
import { syncText } from '../views/github.ts';

export default [
  command({
    name: 'github setup',
    summary: 'Write the workflow, and record whom questions mention',
    example: 'loopx github setup --notify maintainer',
    access: 'write',
    flags: {
      notify: list('LOGIN', 'someone to mention'),
      answers: value('WHERE', 'any, or github-only to refuse answers from the command line', {
        choices: ['any', 'github-only'],
      }),
      uses: value('ACTION', 'OWNER/REPO@REF of the action to run, in place of the bundled runner'),
      posters: list('LOGIN', "an account whose comments count as loopx's own", { name: 'poster' }),
    },
    run: async (session, input: SetupInput) =>
      (await import('../../github/setup/setup.ts')).setupGitHub(session, input),
    text: ({ github, files, next }) =>
      [
        ...files.map((file) => `Wrote ${file}`),
        ...(github.notify.length ? [`Questions mention ${github.notify.join(', ')}.`] : []),
        files.length
          ? 'The workflow runs once it is on the default branch:'
          : 'The files are up to date. Check the rest with:',
        ...next.map((line) => `  ${line}`),
      ].join('\n'),
  }),
  command({
    name: 'github sync',
    summary: 'Post questions, take answers, and read CI and reviews into the state',
    example: 'loopx github sync --dry-run',
    access: 'none',
    flags: { dry_run: toggle('say what would be done, and write nothing') },
    run: async (session, input: { dry_run?: boolean }) =>
      (await import('../../github/sync/sync.ts')).syncGitHub(session, input),
    text: syncText,
  }),
];
