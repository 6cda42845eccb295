import type { SetupInput } from '../../forge/github/setup/setup.ts';
import { command, dollars, list, number, value } from '../command.ts';
import { syncCommand } from '../sync-command.ts';
import { setupText } from '../views/github-setup.ts';

export default [
  command({
    name: 'github setup',
    summary: 'Write the workflows that post questions, take issues and run agents on Actions',
    example: `loopx github setup --notify maintainer
loopx github setup --label loopx --budget 10 --with claude -j 2 --test "npm test" --setup "npm ci"`,
    access: 'write',
    flags: {
      notify: list('LOGIN', 'someone to mention'),
      label: value('NAME', 'an issue that a writer gives this label becomes a Goal'),
      budget_usd: dollars('each Goal asks before it spends more than this', { name: 'budget' }),
      with: list('AGENT', 'run this agent on Actions; a second stands in while the first is at its limit'),
      jobs: number('N', 'the most agent jobs at once; 1 unless set, and 0 for none', { short: 'j' }),
      test: value('COMMAND', 'the check that all work must pass'),
      setup: value('COMMAND', 'makes a new work tree ready, such as "npm ci"'),
      runs_on: list('LABEL', 'the runner; ubuntu-latest unless set'),
      app: value('NAME', "act as this GitHub App, so that agents' pushes and merges start CI"),
      answers: value('WHERE', 'any, or github-only to refuse answers from the command line', {
        choices: ['any', 'github-only'],
      }),
      uses: value('ACTION', 'OWNER/REPO@REF of the action to run, in place of the bundled runner'),
      posters: list('LOGIN', "an account whose comments count as loopx's own; replaces the list", { name: 'poster' }),
    },
    run: async (session, input: SetupInput) =>
      (await import('../../forge/github/setup/setup.ts')).setupGitHub(session, input),
    text: setupText,
  }),
  syncCommand('github', async (session, input) =>
    (await import('../../forge/github/sync.ts')).syncGitHub(session, input),
  ),
];
